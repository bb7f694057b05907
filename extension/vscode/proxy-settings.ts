import * as vscode from 'vscode';
import type { ProxySettings } from '../platform/proxy-settings';

/** Leaves out what has its default value. VS Code hands over whatever the settings file holds, so types are checked. */
export function readProxySettings(): ProxySettings {
  const http = vscode.workspace.getConfiguration('http');
  const proxy = http.get<unknown>('proxy');
  const noProxy = http.get<unknown>('noProxy');
  return {
    proxy: (typeof proxy === 'string' && proxy.trim()) || undefined,
    noProxy: Array.isArray(noProxy) && noProxy.length > 0 ? noProxy.map(String) : undefined,
    strictSsl: http.get<unknown>('proxyStrictSSL') === false ? false : undefined,
  };
}
