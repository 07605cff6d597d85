import { showProblem } from "./page.js";

/** Make `button` open a hidden file input, and pass on the one file that is chosen. */
export function fileButton(button, input, use) {
  button.onclick = () => input.click();
  input.onchange = () => {
    const files = [...input.files];
    input.value = ""; // So that the same file can be chosen again.
    showProblem(files.length > 1 ? new Error("Drop one photo at a time.") : null);
    if (files.length === 1) use(files[0]);
  };
}
