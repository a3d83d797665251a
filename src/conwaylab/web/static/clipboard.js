/**
 * Copies and pastes through the system's clipboard, so that a paste is always of the last thing copied.
 *
 * Python keeps the editor's own last copy too, and a paste with no text means that copy. It is the newer one
 * until it has been written to the system's clipboard, which the browser may refuse.
 */

/** @import {EditorPage} from "./editor.js" */

/** A PatternClipboard knows which is newer, the system's clipboard or the editor's own copy. */
export class PatternClipboard {
  /** This is the text that was last read from the system's clipboard, or written to it. */
  systemText = "";
  isOwnCopyNewer = false;
  /** This is what `isOwnCopyNewer` was before the latest copy, in case Python refuses that. */
  wasOwnCopyNewer = false;
  /** This is true from a copy until the next read, since `systemText` may have been out of date all along. */
  isFirstReadAfterCopy = false;
  /** This says whether the user has had a chance to copy something else since the last copy or read. */
  mayHaveChanged = true;

  /** @param {EditorPage} editor */
  constructor(editor) {
    this.editor = editor;
    for (const type of ["blur", "copy", "cut"]) {
      addEventListener(type, () => (this.mayHaveChanged = true), { signal: editor.lifetime.signal });
    }
  }

  /** Ask Python for the selection's text, which will be passed to `write`. */
  copy(cuts = false) {
    this.editor.send("copy", { cuts });
    this.wasOwnCopyNewer = this.isOwnCopyNewer;
    Object.assign(this, { isOwnCopyNewer: true, isFirstReadAfterCopy: true, mayHaveChanged: false });
  }

  /** Note that Python had nothing to copy. */
  cancelCopy() {
    Object.assign(this, { isOwnCopyNewer: this.wasOwnCopyNewer, mayHaveChanged: true });
  }

  /**
   * Put text on the system's clipboard and show `notice`, or put it in the File panel if the browser refuses.
   * @param {string} text @param {number} [request]
   */
  async write(text, request, notice = "Copied as RLE.") {
    const { dom, notes, panels } = this.editor;
    try {
      await navigator.clipboard.writeText(text);
      Object.assign(this, { systemText: text, isOwnCopyNewer: false });
      if (notice) notes.showMessage(notice, false, request);
    } catch {
      dom.getInput("#source").value = text;
      panels.show("file");
      notes.showMessage("The browser does not allow access to the clipboard, so the RLE is in the File panel.");
    }
  }

  /**
   * Take the text that is now on the system's clipboard. Return it, or "" if the editor's own copy is newer.
   * @param {string} text
   */
  newest(text) {
    const isUnchanged = text === this.systemText || (this.isFirstReadAfterCopy && !this.mayHaveChanged);
    this.isOwnCopyNewer &&= isUnchanged;
    Object.assign(this, { systemText: text, isFirstReadAfterCopy: false, mayHaveChanged: false });
    return this.isOwnCopyNewer ? "" : text;
  }

  /**
   * Call `use` with the last thing copied, in the form that `newest` returns. If there is no way to tell what
   * that is, show `advice` instead and return false.
   * @param {(text: string) => void} use @param {string} advice
   */
  async read(use, advice) {
    const { mayHaveChanged } = this;
    const text = await navigator.clipboard?.readText().catch(() => undefined);
    this.mayHaveChanged = mayHaveChanged; // The browser's own prompt takes the focus from the page.
    if (text !== undefined) use(this.newest(text));
    else if (!mayHaveChanged) use(this.isOwnCopyNewer ? "" : this.systemText);
    else this.editor.notes.showMessage(`The browser does not let this page read the clipboard: ${advice}.`, true);
    return text !== undefined || !mayHaveChanged;
  }

  /**
   * Start placing what a paste event carries. A picture that comes with text is only a picture of that text,
   * as from a spreadsheet. A file from a file manager may come with its own name as text.
   * @param {DataTransfer} data
   */
  paste(data) {
    const [file] = data.files;
    const text = data.getData("text/plain");
    const isFile = file && (!text.trim() || text.startsWith("file:") || text.trim().endsWith(file.name));
    const newest = this.newest(text);
    if (isFile && !this.isOwnCopyNewer) this.editor.panels.files.send("start_paste", file);
    else this.editor.send("start_paste", { text: newest || null });
  }
}
