// In an integration, a `fix` or `advice` is one line of text that may end in a command. See docs/integrations.md.

import type { Item } from '../../kube/item.ts';
import { type Fix, fixWithCommand, type Program } from '../../model/fix.ts';
import { quote } from '../../model/text.ts';
import { fillIn } from './matching.ts';

/** One argument for a shell. If it ends in a comma or a full stop, it is part of a sentence instead. */
const ARGUMENT = /(?:[^\s'"\\|;&()<>#]|\\.|'[^']*'|"[^"]*"|\$\([^()]*\))+(?<![.,])/.source;

/** A command that is the whole text, or all that follows a colon. */
const TEMPLATE = new RegExp(`^(?:(.*?): )??(kubectl|winddown(?= destroy | why ))((?: ${ARGUMENT})+)$`, 's');

/** Either it names a cluster already, or further arguments would go to the program that it runs in a Pod. */
const TAKES_NO_FLAGS = / --(?:context[= ]|profile[= ]| )/;

export function fixFromTemplate(template: string, item: Item): Fix {
  const fill = (text: string): string => fillIn(text, item, quote);
  const [, lead = '', program, args = ''] = TEMPLATE.exec(template) ?? [];
  if (!program || TAKES_NO_FLAGS.test(args)) return { fix: fill(template) };
  return fixWithCommand(fill(lead), program as Program, fill(args.trimStart()));
}
