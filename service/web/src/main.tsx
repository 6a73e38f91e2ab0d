import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/components.css";
import "./styles/screens.css";
import "./styles/shell.css";
import { render } from "preact";
import { App } from "./shell/App";

render(<App />, document.body.appendChild(document.createElement("div")));
