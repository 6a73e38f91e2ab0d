// Writes the API's messages and services to src/gen. It reads the descriptor set that is named as
// its argument, or else has buf compile the repository's .proto files.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { argv, execPath } from "node:process";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import {
  CodeGeneratorRequestSchema,
  CodeGeneratorResponseSchema,
  FileDescriptorSetSchema,
} from "@bufbuild/protobuf/wkt";

const here = import.meta.dirname;

function run(program, args, input) {
  const script = join(here, "node_modules/@bufbuild", program, "bin", program);
  return execFileSync(execPath, [script, ...args], { input, maxBuffer: Infinity });
}

const descriptors = argv[2]
  ? readFileSync(argv[2])
  : run("buf", ["build", join(here, "../../proto"), "--as-file-descriptor-set", "-o", "-"]);
const protoFile = fromBinary(FileDescriptorSetSchema, descriptors).file;
const request = create(CodeGeneratorRequestSchema, {
  protoFile,
  fileToGenerate: protoFile.map((file) => file.name).filter((name) => name.startsWith("surefoot/")),
  parameter: "target=ts",
});
const answer = run("protoc-gen-es", [], toBinary(CodeGeneratorRequestSchema, request));
const response = fromBinary(CodeGeneratorResponseSchema, answer);
if (response.error) throw new Error(response.error);

for (const file of response.file) {
  const path = join(here, "src/gen", file.name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, file.content);
}
