/** Whether `path` is `directory` or lies below it. Both are absolute, or relative to one place. */
export function holds(directory: string, path: string): boolean {
  if (directory === ".") return !holds("..", path);
  return path === directory || path.startsWith(directory.endsWith("/") ? directory : `${directory}/`);
}
