import { useEffect, useLayoutEffect, useRef, useState, type ReactElement, type ReactNode } from 'react';
import { useSize } from './use-size';

/** Browsers stop at about 33 million pixels. */
const maxScrollHeight = 8_000_000;

interface VirtualListProps {
  label: string;
  className: string;
  count: number;
  rowHeight: number;
  /** This row is brought into view when it changes. */
  current: number;
  children: (first: number, count: number) => ReactNode;
}

/** Scrolls by row index, so that the wheel moves a few rows whether there are fifty or five million. */
export function VirtualList({
  label,
  className,
  count,
  rowHeight,
  current,
  children,
}: VirtualListProps): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [wanted, setWanted] = useState(0);
  const rowsInView = height / rowHeight;
  const lastTop = Math.max(0, count - rowsInView);
  const top = Math.min(wanted, lastTop);
  const scrollHeight = Math.min(count * rowHeight, maxScrollHeight);
  const scaled = scrollHeight < count * rowHeight;
  const pixelsPerRow = lastTop > 0 ? (scrollHeight - height) / lastTop : rowHeight;

  useLayoutEffect(() => {
    const element = scroller.current;
    if (element && Math.abs(element.scrollTop - top * pixelsPerRow) > 1)
      element.scrollTop = top * pixelsPerRow;
  }, [top, pixelsPerRow, height]);

  useEffect(() => {
    if (rowsInView > 0)
      setWanted((old) => Math.max(0, Math.min(current, Math.max(old, current + 1 - rowsInView))));
  }, [current, rowsInView]);

  useEffect(() => {
    const element = scroller.current;
    if (!scaled || !element) return undefined;
    const wheel = (event: WheelEvent): void => {
      event.preventDefault();
      setWanted((old) => Math.max(0, Math.min(lastTop, old + event.deltaY / rowHeight)));
    };
    element.addEventListener('wheel', wheel, { passive: false });
    return () => element.removeEventListener('wheel', wheel);
  }, [scaled, lastTop, rowHeight]);

  const first = Math.floor(top);
  return (
    <div
      ref={scroller}
      className={className}
      role="listbox"
      aria-label={label}
      tabIndex={0}
      style={{ overflowY: 'auto' }}
      onScroll={({ currentTarget: { scrollTop } }) =>
        height > 0 && Math.abs(scrollTop - top * pixelsPerRow) > 1 && setWanted(scrollTop / pixelsPerRow)
      }
    >
      <div style={{ height: scrollHeight }}>
        <div style={{ position: 'sticky', top: 0, height: Math.min(height, scrollHeight), overflow: 'clip' }}>
          <div style={{ transform: `translateY(${(first - top) * rowHeight}px)` }}>
            {children(first, Math.min(count - first, Math.ceil(rowsInView) + 1))}
          </div>
        </div>
      </div>
    </div>
  );
}
