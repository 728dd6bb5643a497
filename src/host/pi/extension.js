// Written by `goal-state install`. It forwards Pi's events to the binary and does as the reply says.
import { execFile } from "node:child_process";

const PROGRAM = "goal-state";
const EVENTS = [
  "session_start",
  "session_compact",
  "session_shutdown",
  "input",
  "tool_call",
  "agent_before_settle",
  "agent_settled",
];
const DAY = 24 * 60 * 60 * 1000;

/**
 * @typedef {{ type: string, context?: unknown, entries?: object[], message?: { role: string } }} PiEvent
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {AbortSignal | undefined} signal
 * @property {() => void} abort
 * @property {{ notify(text: string, level: string): void }} ui
 * @property {{ getSessionId(): string, getSessionFile(): string | undefined }} sessionManager
 * @typedef {object} Pi
 * @property {(name: string, handler: (event: PiEvent, ctx: Context) => unknown) => void} on
 * @property {(message: object, options: object) => void} sendMessage
 * @typedef {{ result?: { entries?: object[] }, send?: object, abort?: boolean, systemMessage?: string }} Reply
 */

/**
 * A binary that is missing or fails gives the empty reply, and Pi goes on as if we were not here.
 * @param {object} payload
 * @param {AbortSignal | undefined} signal
 * @returns {Promise<Reply>}
 */
function ask(payload, signal) {
  return new Promise((resolve) => {
    const child = execFile(PROGRAM, ["hook", "pi"], { timeout: DAY, maxBuffer: 64 << 20, signal }, (error, stdout) => {
      try {
        resolve(error ? {} : JSON.parse(stdout));
      } catch {
        resolve({});
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}

/** @param {Pi} pi */
export default function (pi) {
  /** @type {object | undefined} */
  let lastReply;
  pi.on("message_end", ({ message }) => {
    if (message?.role === "assistant") lastReply = message;
  });
  for (const name of EVENTS) {
    pi.on(name, async (event, ctx) => {
      const settling = name === "agent_before_settle";
      const payload = {
        ...event,
        context: undefined,
        session_id: ctx.sessionManager.getSessionId(),
        transcript_path: ctx.sessionManager.getSessionFile(),
        cwd: ctx.cwd,
        pid: process.pid,
        last_reply: settling ? lastReply : undefined,
      };
      const { result, send, abort, systemMessage } = await ask(payload, settling ? ctx.signal : undefined);
      if (systemMessage && ctx.hasUI) ctx.ui.notify(systemMessage, "info");
      if (systemMessage && !ctx.hasUI) console.error(systemMessage);
      if (send) pi.sendMessage(send, { deliverAs: "steer" });
      if (abort) ctx.abort();
      return result?.entries ? { ...result, entries: [...(event.entries ?? []), ...result.entries] } : result;
    });
  }
}
