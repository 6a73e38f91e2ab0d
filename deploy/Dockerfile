# From the repository's root: docker build --file deploy/Dockerfile --tag surefoot:0.1.0 .

FROM node:22.19.0-bookworm-slim AS node

FROM rust:1.95.0-bookworm AS build
# Node.js and npm, for build scripts.
COPY --from=node /usr/local /opt/node
ENV PATH=$PATH:/opt/node/bin \
    SUREFOOT_DASHBOARD=require
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/root/.npm \
    --mount=type=cache,target=/source/target,sharing=locked \
    cargo build --locked --release --package surefoot --bin surefoot \
    && install -D --strip target/release/surefoot /out/surefoot \
    && mkdir /out/data

# glibc of the same Debian release, libgcc and CA roots. With no Postgres in it, the service needs
# DATABASE_URL.
FROM gcr.io/distroless/cc-debian12:nonroot
LABEL org.opencontainers.image.title="Surefoot" \
      org.opencontainers.image.description="Checks player movement for Unreal Engine games" \
      org.opencontainers.image.licenses="MIT OR Apache-2.0"
COPY --from=build /out/surefoot /usr/local/bin/surefoot
COPY --from=build --chown=65532:65532 /out/data /var/lib/surefoot
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/surefoot/
ENV SUREFOOT_LISTEN=0.0.0.0:50051 \
    SUREFOOT_OPS_LISTEN=0.0.0.0:50052 \
    SUREFOOT_DATA_DIR=/var/lib/surefoot \
    SUREFOOT_LOG_FORMAT=json
# A number, because Kubernetes cannot tell that a named user is not root.
USER 65532:65532
EXPOSE 50051 50052
ENTRYPOINT ["/usr/local/bin/surefoot"]
CMD ["serve"]
