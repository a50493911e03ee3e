/** Keeps credentials in a failing test's variables out of replies. It goes by names and well-known shapes. */

const MASK = "***";
const SECRET_WORD = "pass(?:word|wd|phrase)|secret|credential|authorization|(?:api|access|private|signing)[_-]?key";
const SECRET_NAME = new RegExp(`${SECRET_WORD}|(?:^|[._])pwd?$`, "i");
// Parsers have tokens too, and theirs are words.
const TOKEN_NAME = /token/i;
const LONG_WORD = /^(?=.*[\d.-])\S{8,}$/;
const QUOTED = /^b?(['"])(.*?)\1?$/s;
const NAMED_ENTRY = new RegExp(`(${SECRET_WORD}|token)[\\w-]*['"]?\\s*(?:=>|[:=])\\s*b?(['"])((?:(?!\\2).)+)`, "gi");
const WRAPPED = new RegExp(
  `((?:${SECRET_WORD})\\w{0,40}(?:['"]?[=:] ?\\w{1,60})? ?[({][^'")}]{0,40})(['"])(?:(?!\\2).)+`,
  "gi",
);
const KNOWN_SHAPE =
  /(?<=:\/\/[^\s:/@]{1,64}:)[^\s@/]+(?=@)|(?<=Bearer )[\w.~+/=-]{8,}|\b(?:sk-|[sr]k_live_|gh[pousr]_|xox[abp]-|AKIA)[\w-]{12,}/g;
/** How pytest cuts a long string, and how `inspect` does. */
const SHORTENED = /(?<=['"])([^'"\s]{4,2000}?)(?:\.\.\.[^'"\s]*|…)/g;
const SHORTEST_TRACED = 6;

/** As in `ALLOW_CREDENTIALS_HEADER = "allow-credentials-header"`. Two words may be a weak password. */
function spellsItsName(name: string, value: string): boolean {
  const words = value.toLowerCase().split(/[-_]/);
  return words.length > 2 && words.join("_") === name.toLowerCase().split(".").at(-1);
}

const looksSecret = (name: string, value: string): boolean =>
  (SECRET_NAME.test(name) || (TOKEN_NAME.test(name) && LONG_WORD.test(value))) && !spellsItsName(name, value);

/** Masks variables, then the same secrets wherever else a failure's text repeats them. */
export class SecretMask {
  private readonly found = new Set<string>();

  value(name: string, printed: string): string {
    const text = QUOTED.exec(printed)?.[2];
    if (text && looksSecret(name, text)) return `'${this.hide(text)}'`;
    return printed
      .replace(NAMED_ENTRY, (entry, word: string, _quote, secret: string) =>
        looksSecret(word, secret) ? entry.slice(0, -secret.length) + this.hide(secret) : entry,
      )
      .replace(KNOWN_SHAPE, (secret) => this.hide(secret));
  }

  /** For an object that is printed from its attributes. The first string in a wrapper such as `Secret` is the secret. */
  stored(name: string, printed: string): string {
    const named = `${name}=`;
    const masked = (named + this.value(name, printed)).replace(WRAPPED, `$1$2${MASK}`);
    return masked.startsWith(named) ? masked.slice(named.length) : this.value(name, printed);
  }

  text(text: string): string {
    let masked = text;
    for (const secret of this.found) {
      // A plain word such as "secret" is masked only where it is a whole string.
      masked = /^[a-z]+$/i.test(secret)
        ? masked.replace(new RegExp(`(?<=['"])${secret}(?=['"])`, "g"), MASK)
        : masked.replaceAll(secret, MASK);
      masked = masked.replace(SHORTENED, (whole, start: string) => (secret.startsWith(start) ? MASK : whole));
    }
    return masked;
  }

  private hide(secret: string): string {
    if (secret.length >= SHORTEST_TRACED) this.found.add(secret.replace(/(?<=.{6})….*/s, ""));
    return MASK;
  }
}

const ASSIGNED_STRING = /(?<![\w.-])([\w.-]+)['"]?\s*(?::[^=\n'"]{1,40})?[:=]\s*b?(['"`])((?:(?!\2).)+)/g;
const ASSIGNED_WORD = /(?<![\w.-])([\w.-]+)[ \t]*[:=][ \t]*([^\s'"].*)$/gm;

/** Masks what some pieces of one file assign to a secret's name. Outside code, a value needs no quotes. */
export function maskedSource(texts: readonly string[], isCode: boolean): string[] {
  const mask = new SecretMask();
  const hidden = (entry: string, name: string, value: string): string =>
    mask.value(name, `'${value}'`) === `'${MASK}'` ? entry.slice(0, -value.length) + MASK : entry;
  const masked = texts.map((text) => {
    const lines = text.replace(ASSIGNED_STRING, (entry, name, _quote, value) => hidden(entry, name, value));
    return mask.value("", isCode ? lines : lines.replace(ASSIGNED_WORD, hidden));
  });
  return masked.map((text) => mask.text(text));
}
