// A text column holds neither NUL nor a lone surrogate. Each of those travels as one character from the end
// of the last private-use plane, so that comparing and searching still work.
const NUL = 0x10f7ff;
const SURROGATE_SHIFT = 0x10f800 - 0xd800;

export const toColumn = (text: string): string =>
  text.replace(/[\0\p{Cs}]/gu, (char) =>
    String.fromCodePoint(char === "\0" ? NUL : char.charCodeAt(0) + SURROGATE_SHIFT),
  );

export const fromColumn = (text: string): string =>
  text.replace(/[\u{10f7ff}-\u{10ffff}]/gu, (char) => {
    const code = char.codePointAt(0) ?? NUL;
    return String.fromCharCode(code === NUL ? 0 : code - SURROGATE_SHIFT);
  });

/** An index entry has a size limit, and a hand-written record may have any text as its status. */
export const toKeyColumn = (text: string): string => toColumn(text.slice(0, 200));
