import katex from 'katex';
import { useLayoutEffect, useRef, type ReactElement } from 'react';
import 'katex/dist/katex.min.css';

/** A few lines of macros can grow without bound, and no solution needs them. */
const definesMacros = /\\(?:[gex]?def|let|futurelet|global|(?:re)?newcommand|providecommand)(?![a-z])/i;

/** KaTeX caps large sizes, but not large negative ones. */
const reachesFar = /\\(?:raisebox|m?kern|[hm]skip|hspace\*?|rule|\\)[\s[{]*-\s*\d{2}/;

/** What KaTeX cannot draw is shown as it was written. */
export function Maths({
  tex,
  display,
  source,
}: {
  tex: string;
  display: boolean;
  source: string;
}): ReactElement {
  const holder = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return;
    try {
      if (definesMacros.test(tex) || reachesFar.test(tex)) throw new Error('It is not safe to draw.');
      // Models write % for percent, which TeX would take for the start of a comment and hide the rest.
      katex.render(tex.replace(/(?<!\\)%/g, '\\%'), element, {
        displayMode: display,
        strict: 'ignore',
        trust: false,
        maxSize: 10,
        maxExpand: 1000,
      });
    } catch {
      element.replaceChildren(Object.assign(document.createElement('code'), { textContent: source }));
    }
  }, [tex, display, source]);
  return <span ref={holder} />;
}
