import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { json } from 'node:stream/consumers';
import * as vscode from 'vscode';

export function activate() {
  const delay = monitorEventLoopDelay({ resolution: 5 });
  delay.enable();
  rmSync(process.env.HOST_PROBE_SOCKET, { force: true });
  createServer(async (request, response) => {
    const command = await json(request);
    if (command[0] === 'reset') delay.reset();
    else if (command.length > 0) await vscode.commands.executeCommand(...command);
    response.end(JSON.stringify({ pid: process.pid, longestStall: delay.max / 1e6 }));
  }).listen(process.env.HOST_PROBE_SOCKET);
}
