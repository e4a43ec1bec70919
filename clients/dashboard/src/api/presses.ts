// Tells a press that repeats the last from one that means something new.

let control: Element | null = null;
/** Goes up with each edit of a field, and with each press of another control. */
let intent = 0;
let hasActed = false;

/** Two actions that start with the same number were asked for twice, with nothing in between. */
export function claimPress() {
  hasActed = true;
  return intent;
}

export function followPresses() {
  addEventListener("input", () => intent++, { capture: true });
  addEventListener(
    "click",
    (event) => {
      // By the second half of a double click, the form may be empty or another button in its place.
      if (event.detail > 1 && hasActed) {
        event.preventDefault();
        event.stopPropagation();
        return;
      }
      const pressed = (event.target as Element).closest("button");
      if (pressed !== control) intent++;
      control = pressed;
      hasActed = false;
    },
    { capture: true },
  );
}
