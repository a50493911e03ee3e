/** Terminal text without the stack frames of packages, of Node and of Assay, which crowd out the error above them. */
export const withoutLibraryFrames = (output: string): string =>
  output.replace(/^\s+at .*(?:node_modules|node:|dist[\\/]reporters).*\n?/gm, "");
