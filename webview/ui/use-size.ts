import { useLayoutEffect, useState, type RefObject } from 'react';

export function useSize(element: RefObject<HTMLElement>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setSize((old) => {
        const [width, height] = [Math.floor(contentRect.width), Math.floor(contentRect.height)];
        return old.width === width && old.height === height ? old : { width, height };
      }),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return size;
}
