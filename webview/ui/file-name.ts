export function fileNameOf(title: string, ending: string): string {
  return `${
    title
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-') ?? 'untitled'
  }.${ending}`;
}
