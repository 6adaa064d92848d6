// What the live line and the live board share.

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const FRAME_MS = 100;

export const spinnerAt = (elapsedMs: number): string =>
  FRAMES.charAt(Math.floor(elapsedMs / FRAME_MS) % FRAMES.length);

export const canRedraw = (): boolean => process.stderr.isTTY && process.env.TERM !== "dumb";
