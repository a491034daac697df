import type { Json } from '../../kube/item.ts';

/** A container's flag, which may also be given as a variable. Null for a value that only the running Pod knows. */
export function settingOf({ command = [], args = [], env = [] }: Json, flag: string): string | null | undefined {
  const words: string[] = [...command, ...args];
  const at = words.findLastIndex((word) => word === `--${flag}` || word.startsWith(`--${flag}=`));
  const variable = env.findLast(({ name }: Json) => name === `EXTERNAL_DNS_${flag.toUpperCase().replaceAll('-', '_')}`);
  if (at < 0 && variable?.valueFrom) return null;
  const given = words[at] === `--${flag}` ? words[at + 1] : words[at]?.slice(`--${flag}=`.length);
  const value: string | undefined = given ?? variable?.value;
  return value?.includes('$(') ? null : value || undefined;
}
