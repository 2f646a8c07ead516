import { render } from "preact";
import "../../../report/templates/page.css";
import "../../../report/templates/tips.js";
import "../../../report/templates/copy.js";
import { engine } from "./engine/lane";
import { App } from "./view/App";
import "./style/index.css";
import { arrive } from "./work/address";
import { attempt, complain } from "./work/notice";

engine.catch(() => complain("This browser cannot run oddsmith. It needs WebAssembly, and a version from 2024 on."));
attempt(arrive());
render(<App />, document.body.appendChild(document.createElement("div")));
