import { Argument, type Command } from 'commander';
import { complete } from '../complete.ts';
import { withExamples } from '../options.ts';

/** Each asks the installed command, so it never goes out of date, and offers files if that has no answer. */
const SCRIPTS = {
  bash: `_winddown() {
  local word rest words=("\${COMP_WORDS[@]:1:COMP_CWORD}")
  [[ \${COMP_WORDS[COMP_CWORD]} == = ]] && words+=("")
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    COMPREPLY+=("$word")
  done < <(winddown __complete -- "\${words[@]}" 2>/dev/null)
}
complete -o default -F _winddown winddown
`,
  zsh: `#compdef winddown
_winddown() {
  local -a found
  found=(\${(f)"$(winddown __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  if (( $#found )); then _describe winddown found; else _files; fi
}
if [[ $funcstack[1] == _winddown ]]; then _winddown; else compdef _winddown winddown; fi
`,
  fish: `function __winddown
    set -l current (commandline -ct)
    set -l found (winddown __complete -- (commandline -opc)[2..] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c winddown -f -a '(__winddown)'
`,
};

export function addCompletionCommand(program: Command): void {
  const command = program
    .command('completion')
    .description('Print a completion script for your shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));
  withExamples(
    command,
    'source <(winddown completion bash)',
    'source <(winddown completion zsh)',
    'winddown completion fish > ~/.config/fish/completions/winddown.fish',
  );
  program
    .command('__complete', { hidden: true })
    .argument('[words...]')
    .action((words: string[]) => {
      const lines = complete(program, words).map((candidate) => `${candidate.filter(Boolean).join('\t')}\n`);
      process.stdout.write(lines.join(''));
    });
}
