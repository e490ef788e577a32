import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";

interface Props {
  label: string;
  value: string;
  /** Without it, the code is only shown. */
  onChange?(value: string): void;
  /** On Ctrl+Enter. */
  onRun?(): void;
}

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--violet)" },
  { tag: [tags.string, tags.regexp], color: "var(--success)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warning)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: [tags.function(tags.propertyName), tags.function(tags.variableName)], color: "var(--info)" },
  { tag: tags.typeName, color: "var(--teal)" },
]);

const look = EditorView.theme({
  "&": { minHeight: "inherit" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6", flexGrow: "1" },
  ".cm-content": { caretColor: "var(--text)", padding: "8px 0" },
  ".cm-gutters": { background: "none", border: "none", color: "var(--muted)", paddingLeft: "6px" },
});

/** Left to itself, the browser keeps the colour of what is typed over in a style attribute, which the policy forbids. */
const typingOver = EditorView.domEventHandlers({
  beforeinput(event, view) {
    // The editor's own selection can be a moment behind. Only Chromium has this one, and only it has the habit.
    const selected = (view.root as { getSelection?(): Selection | null }).getSelection?.();
    const range = selected?.isCollapsed === false && selected.getRangeAt(0);
    if (event.inputType !== "insertText" || !event.data || !range || view.state.readOnly) return false;
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = view.posAtDOM(range.endContainer, range.endOffset);
    const { main } = view.state.selection;
    // Only the lines near the window are in the page, so a selection may reach further than its range.
    if (main.from > from || main.to < to) view.dispatch({ selection: { anchor: from, head: to } });
    view.dispatch(view.state.replaceSelection(event.data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/** JavaScript or TypeScript. */
export function CodeEditor({ label, value, onChange, onRun }: Props) {
  const [frame, editor] = [useRef<HTMLDivElement>(null), useRef<EditorView>(null)];
  const changed = useEffectEvent((text: string) => text !== value.replace(/\r\n?/g, "\n") && onChange?.(text));
  const run = useEffectEvent(() => (onRun?.(), true));
  const isReadOnly = !onChange;

  useEffect(() => {
    if (!frame.current) return;
    // Outside a shadow root CodeMirror adds a <style>, which the security policy forbids.
    const root = frame.current.shadowRoot ?? frame.current.attachShadow({ mode: "open" });
    const extensions = [
      [lineNumbers(), history(), indentOnInput(), bracketMatching(), EditorView.lineWrapping],
      [javascript({ typescript: true }), syntaxHighlighting(colours), look],
      keymap.of([{ key: "Mod-Enter", run: () => run() }, ...defaultKeymap, ...historyKeymap]),
      EditorState.readOnly.of(isReadOnly),
      EditorView.contentAttributes.of({ "aria-label": label }),
      typingOver,
      EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
    ];
    const view = (editor.current = new EditorView({ root, parent: root, extensions }));
    return () => view.destroy();
  }, [frame, editor, label, isReadOnly]);

  useEffect(() => {
    const view = editor.current;
    if (view && !view.state.doc.eq(view.state.toText(value))) {
      // Undo is for what was typed. It would otherwise empty an editor that has just been filled.
      const annotations = Transaction.addToHistory.of(false);
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: value }, annotations });
    }
  }, [editor, value, label, isReadOnly]);

  return <div ref={frame} className="code-editor" />;
}
