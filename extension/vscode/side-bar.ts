import * as vscode from 'vscode';
import { sideBarViewId } from '../manifest/declarations';
import type { TreeNode } from '../protocol/views';
import { Caller, type EngineClient } from './engine-client';

/** Counting progress takes the engine's time, so the tree waits for a pause in labelling. */
const settleMilliseconds = { labels: 1500, other: 200 };

function treeItem(node: TreeNode): vscode.TreeItem {
  const { None, Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  const { id, argument } = node.command ?? { id: 'show', argument: node.open };
  return {
    id: node.id,
    label: node.label,
    description: node.description,
    tooltip: node.tooltip,
    contextValue: node.context,
    iconPath: node.icon && new vscode.ThemeIcon(node.icon),
    collapsibleState: !node.children?.length ? None : node.expanded ? Expanded : Collapsed,
    command: (node.command ?? node.open) && {
      title: node.label,
      command: `prmLens.${id}`,
      arguments: [argument],
    },
  };
}

export function registerSideBar(engine: EngineClient): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  let timer: NodeJS.Timeout | undefined;
  const listening = engine.onNotice((notice) => {
    if (notice.kind !== 'changed' || notice.topic === 'list') return;
    const labelling = notice.topic === 'labels';
    if (labelling) clearTimeout(timer);
    else if (timer) return;
    timer = setTimeout(
      () => changed.fire((timer = undefined)),
      settleMilliseconds[labelling ? 'labels' : 'other'],
    );
  });
  const provider = vscode.window.registerTreeDataProvider<TreeNode>(sideBarViewId, {
    onDidChangeTreeData: changed.event,
    getTreeItem: treeItem,
    // Ids must be unique in the whole tree.
    getChildren: (parent) =>
      parent?.children?.map((child) => ({ ...child, id: `${parent.id}/${child.id}` })) ??
      (parent ? [] : new Caller(engine.request).call('workspace.tree', {})),
  });
  return vscode.Disposable.from(listening, provider, changed);
}
