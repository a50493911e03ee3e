import { digest } from "../system/cache.ts";
import type { Env } from "../system/environment.ts";

/** A hash of each value, since some are secrets. */
export type Variables = Record<string, string>;

/** A shell changes these from one command to the next. */
const VOLATILE = /^(_|PWD|OLDPWD|SHLVL)$/;

/** These tell of the terminal, the shell, the desktop or the agent that started Assay, and not of the project. */
const OF_THE_CALLER = [
  /^(TERM|COLORTERM|COLORFGBG|TMUX|STY|WINDOW|WINDOWID|VTE|ITERM|KITTY|WEZTERM|ALACRITTY|GHOSTTY|WARP|WT|KONSOLE)(_|$)/,
  /^(TERMINFO|TERMINAL|LC_TERMINAL|LS_COLORS|LSCOLORS|CLICOLOR|LESS\w*|PAGER|MANPAGER|EDITOR|VISUAL|BROWSER)(_|$)/,
  /^(SHELL|PS\d|PROMPT|HIST\w*|BASH|ZSH|ZDOTDIR|FPATH|MANPATH|INFOPATH|STARSHIP|DIRENV|MAIL|MOTD|HOSTNAME|LOGNAME)(_|$)/,
  /^(SSH|GPG|DBUS|GNOME|GTK|KDE|DESKTOP|SESSION_MANAGER|XAUTHORITY|XPC|__CF\w*|SECURITYSESSIONID|COMMAND_MODE)(_|$)/,
  /^(XDG_(SESSION|SEAT|VTNR|CURRENT|MENU)|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD|WSL|HOMEBREW|NVM|FNM|PYENV_SHELL)(_|$)/,
  /^(CLAUDE|CLAUDECODE|CODEX|CURSOR|GEMINI_CLI|COPILOT|OPENCODE|AI_AGENT|MCP|VSCODE|ELECTRON_RUN_AS_NODE|ASSAY)(_|$)/,
  /^(GIT_(EDITOR|PAGER|ASKPASS|EXEC_PATH|PREFIX|TERMINAL_PROMPT)|COREPACK_\w+|INIT_CWD|COLOR|NODE|npm_\w+|PATH|Path)$/,
];

/** Such a variable counts only for the code that names it. */
export const isOfTheCaller = (name: string): boolean => OF_THE_CALLER.some((pattern) => pattern.test(name));

export const variablesOf = (env: Env): Variables =>
  Object.fromEntries(
    Object.entries(env)
      .filter(([name, value]) => value !== undefined && !VOLATILE.test(name))
      .map(([name, value = ""]) => [name, digest(value)])
      .sort(),
  );

export const differingVariables = (earlier: Variables, later: Variables): string[] =>
  Object.keys({ ...earlier, ...later }).filter((name) => earlier[name] !== later[name]);
