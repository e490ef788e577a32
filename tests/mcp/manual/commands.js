// Holds the command lines in a page to what `--help` says. `helpOf` gives that for a list of subcommands.
import { FENCE } from "./examples.js";

const subcommandsIn = (help) => /^Commands:\n([^]*?)\n\n/m.exec(help)?.[1].match(/(?<=^ {2})[\w-]+/gm) ?? [];

/** Maps each flag to whether it takes a value. */
function flagsIn(help) {
  const flags = new Map();
  for (const [, short, long, value] of help.matchAll(/^ {2,6}(-\w)?(?:, )?(--[\w-]+)?( <)?/gm)) {
    for (const name of [short, long].filter(Boolean)) flags.set(name, Boolean(value));
  }
  return flags;
}

/** The words after each `witmoot` in code. Inline code may leave that word out before a group, as in `token list`. */
export async function commandLinesOf(page, helpOf) {
  const fenced = [...page.matchAll(FENCE)].filter(([, language]) => ["", "sh", "console"].includes(language));
  const lines = fenced.flatMap(({ 1: language, 3: code }) =>
    language === "sh" ? code : (code.match(/^\$ .*/gm) ?? []),
  );

  const commands = subcommandsIn(await helpOf([]));
  for (const [, span] of page.replace(FENCE, "").matchAll(/`([^`]+)`/g)) {
    // A signed statement, such as `witmoot checkpoint 1`, is no command.
    if (/^witmoot \w+ 1\b/.test(span)) continue;
    const first = /^([a-z]+) [a-z]/.exec(span)?.[1];
    const isGroup = commands.includes(first) && subcommandsIn(await helpOf([first])).length > 0;
    lines.push((isGroup ? `witmoot ${span}` : span).replaceAll("\\|", "|").replaceAll("\n", " "));
  }

  return lines.flatMap((line) => {
    const plain = line.replace(/'[^']*'|"[^"]*"/g, "TEXT").replace(/[[\]]|(?<=^|\s)#.*/g, "");
    const calls = /(?<=(?:^|[$(|&] ?|=\S* |compose exec \w+ )|docker run .* )witmoot (.*?)(?= [|&<>]| -- |\)|$)/gm;
    return [...plain.matchAll(calls)].map(([, words]) => words.split(" ").filter(Boolean));
  });
}

export async function faultsOf(words, helpOf, path = []) {
  const help = await helpOf(path);
  const [subcommands, flags] = [subcommandsIn(help), flagsIn(help)];
  const name = `\`${["witmoot", ...path].join(" ")}\``;
  const faults = [];
  for (let at = 0; at < words.length; at++) {
    const flag = /^--?[a-z][\w-]*/.exec(words[at])?.[0];
    if (flag && !flags.has(flag)) faults.push(`${name} has no flag \`${flag}\``);
    else if (flags.get(words[at]) && !words[at + 1]?.startsWith("-")) at++;
    else if (subcommands.length > 0 && /^[a-z]/.test(words[at])) {
      for (const choice of words[at].split("|")) {
        if (!subcommands.includes(choice)) faults.push(`${name} has no command \`${choice}\``);
        else faults.push(...(await faultsOf(words.slice(at + 1), helpOf, [...path, choice])));
      }
      break;
    }
  }
  return faults;
}
