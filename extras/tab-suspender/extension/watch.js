// Runs in every frame, and says whether discarding it would lose input. In doubt it would: keeping costs only memory.
// What it notes of the fields stays in the frame. It runs again at each question, whose answer is its last expression.

globalThis.answerAboutInput ??= (() => {
  /** Whether the user may have typed before we were installed. */
  const late = document.readyState !== "loading";
  const TEXT_TYPES = ["text", "textarea", "search", "email", "password", "tel", "url", "number"];
  /** Of the fields that a page draws itself, which cause no input event. */
  const FIELD_ROLES = ["checkbox", "radio", "radiogroup", "switch", "option", "listbox", "slider", "spinbutton"];

  /**
   * What the user has edited. A text field has its value before the first edit and after the last. Null is for an edit
   * that cannot be seen to be undone.
   * @type {Map<EventTarget, { first: string, last: string } | null>}
   */
  const edits = new Map();

  /**
   * Each field's value before the user could have changed it. A picker writes to a field with no event, and may hide it.
   * @type {WeakMap<Element, string>}
   */
  const untouched = new WeakMap();

  /**
   * @param {EventTarget} node
   * @returns {node is HTMLInputElement | HTMLTextAreaElement}
   */
  const isText = (node) =>
    (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) && TEXT_TYPES.includes(node.type);

  /**
   * @param {EventTarget} target of a key or a pointer, before the page has handled it
   * @param {Event} event
   */
  function touch(target, event) {
    const roots = [document, ...event.composedPath().filter((node) => node instanceof ShadowRoot)];
    for (const field of roots.flatMap((root) => [...root.querySelectorAll("input, textarea, select")])) {
      if (!untouched.has(field)) untouched.set(field, /** @type {HTMLInputElement} */ (field).value);
    }
    const isDrawnField = (/** @type {EventTarget} */ node) =>
      node instanceof Element && FIELD_ROLES.includes(node.role ?? "");
    if (event.composedPath().some(isDrawnField)) edits.set(target, null);
  }

  /** @type {Record<string, (target: EventTarget, event: Event) => unknown>} */
  const listeners = {
    pointerdown: touch,
    keydown(target, event) {
      if ("editContext" in target && target.editContext) edits.set(target, null); // It causes no input event.
      touch(target, event);
    },
    beforeinput(target) {
      if (!isText(target)) edits.set(target, null);
      else if (!edits.has(target)) edits.set(target, { first: target.value, last: target.value });
      // The page has taken the text elsewhere, as code editors and lists of recipients do.
      else if (edits.get(target)?.last !== target.value) edits.set(target, null);
    },
    input(target) {
      const edit = edits.get(target);
      if (edit && isText(target)) edit.last = target.value;
      else edits.set(target, null);
    },
    // An editor that handles these itself causes no input event.
    paste: (target) => (isText(target) && target.checkVisibility({ opacityProperty: true })) || edits.set(target, null),
    drop: (target) => edits.set(target, null),
    reset(form, event) {
      // The page has yet to decide whether to cancel it.
      setTimeout(() => {
        if (event.defaultPrevented) return;
        for (const field of edits.keys()) if ("form" in field && field.form === form) edits.delete(field);
      });
    },
  };
  for (const [type, listener] of Object.entries(listeners)) {
    addEventListener(type, (event) => event.isTrusted && listener(event.composedPath()[0], event), true);
  }

  /** @param {HTMLSelectElement} select */
  function isChosen(select) {
    const options = [...select.options];
    const implied = select.multiple || select.size > 1 ? null : options.find((option) => !option.disabled);
    if (options.some((option) => option.defaultSelected)) {
      return options.some((option) => option.selected !== option.defaultSelected);
    }
    return options.some((option) => option.selected && option !== implied && !option.disabled);
  }

  /**
   * Finds what came with no event that we saw: from a date picker, a restored session, or before we were installed.
   * @param {Element} node
   */
  function isFilled(node) {
    if (untouched.has(node) && "value" in node && node.value !== untouched.get(node)) return true;
    if (node instanceof HTMLSelectElement) return (late || node.form !== null) && isChosen(node);
    if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) {
      if (node.validity.badInput) return true; // Half a date or a number has no value yet.
      if (node instanceof HTMLInputElement && ["checkbox", "radio"].includes(node.type)) {
        return (late || node.form !== null) && node.checked !== node.defaultChecked;
      }
      if (["hidden", "submit", "reset", "button", "image", "range", "color"].includes(node.type)) return false;
      if (node.type !== "file" && !node.checkVisibility()) return false;
      // Frameworks copy what is typed to the default value.
      return node.value !== "" && (late || node.value !== node.defaultValue);
    }
    const isEditor = node instanceof HTMLElement && node.isContentEditable && !node.parentElement?.isContentEditable;
    return isEditor && Boolean((node === document.documentElement ? document.body : node)?.textContent?.trim());
  }

  /**
   * @param {Document | ShadowRoot} root
   * @returns {boolean}
   */
  const hasFilled = (root) =>
    [...root.querySelectorAll("*")].some((node) => isFilled(node) || (node.shadowRoot && hasFilled(node.shadowRoot)));

  return () => {
    if (document.contentType === "application/pdf") return "unknown"; // Its forms are out of our sight.
    for (const [field, edit] of edits) {
      if (!edit || edit.last !== edit.first || (isText(field) && field.value !== edit.first)) return "unsaved";
    }
    return hasFilled(document) ? "unsaved" : "clean";
  };
})();

globalThis.answerAboutInput();
