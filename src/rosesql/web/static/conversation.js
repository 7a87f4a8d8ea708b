// One conversation, and the turn that it is running. It draws nothing, and goes on while another
// is on the screen, so an answer can only land in the conversation that asked for it.

import { UNREACHABLE, call, path, streamTurn } from "./api.js";
import { recall, remember } from "./memory.js";

const POLL_MILLISECONDS = 700;

// A plain-HTTP page on another machine has no randomUUID.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Sends "change" for anything to redraw, and "saved" when a list of conversations is stale. */
export const conversationEvents = new EventTarget();

export class Conversation {
  title = "";
  turns = [];
  misfits = [];
  /** The name of its data, if that has been deleted and only the answers are left. */
  deleted_source = null;
  /** While a turn runs: `{said, progress}`. */
  work = null;
  /** Why the last action made no turn: `{stopped: true}`, or `{error, retry, dismiss}`. */
  setback = null;
  /** The last action and its key, for as long as the server may have it without our knowing. */
  #unanswered = null;

  /** It has no id until its first turn, so that looking at the page stores nothing. */
  constructor(id, source) {
    this.id = id;
    this.source = source;
  }

  get route() {
    return path`/conversations/${this.id}`;
  }

  get draft() {
    return recall(`draft ${this.id}`) ?? "";
  }

  set draft(text) {
    remember(`draft ${this.id}`, text);
  }

  /** The turn that the next question goes on from, if not the latest. It lasts as the draft does. */
  get branchFrom() {
    return recall(`branch ${this.id}`);
  }

  set branchFrom(number) {
    remember(`branch ${this.id}`, number);
  }

  update(fields) {
    Object.assign(this, fields);
    conversationEvents.dispatchEvent(new CustomEvent("change", { detail: this }));
  }

  async load() {
    if (this.work) return;
    const turnsBefore = this.turns.length;
    const progress = await this.#fetch();
    if (this.turns.length > turnsBefore) this.setback = null;
    if (!progress) return this.#settleQuestion();
    const question = recall(`sent ${this.id}`)?.text;
    this.#takeBack(question);
    this.#run(question, () => this.#awaitRunningTurn(progress));
  }

  /** Lets the model read ahead. If that fails, the question only takes longer. */
  expect(text) {
    if (this.work || this.branchFrom !== null) return;
    const route = this.id ? this.route : path`/sources/${this.source}`;
    call("POST", `${route}/typing`, { text }).catch(() => {});
  }

  ask(text) {
    this.draft = "";
    const after = this.branchFrom ?? this.turns.at(-1)?.number;
    return this.act({ type: "ask", text, after }, text);
  }

  /** `said` stands for the action until its turn arrives. Resolves to the setback, if any. */
  act(action, said) {
    if (this.work) throw new Error("A turn is still running. Wait for it, or stop it.");
    const retry = () => {
      this.#takeBack(action.text);
      return this.act(action, said);
    };
    return this.#run(said, () => this.#send(action), retry);
  }

  async stop() {
    this.update({ work: { ...this.work, progress: "Stopping…", stopping: true } });
    if (this.id) await call("POST", `${this.route}/stop`);
  }

  async #run(said, makeTurn, retry) {
    this.update({ work: { said, progress: "Working…" }, setback: null });
    let setback = null;
    try {
      if (await makeTurn()) this.branchFrom = null;
      else setback = { stopped: true };
    } catch (error) {
      setback = { error, retry, dismiss: () => this.update({ setback: null }) };
    }
    this.#settleQuestion(setback?.error?.status === UNREACHABLE);
    this.update({ work: null, setback });
    conversationEvents.dispatchEvent(new Event("saved"));
    return setback;
  }

  async #send(action) {
    const sent = action.type === "ask" && { text: action.text, turnsBefore: this.turns.length };
    remember(`sent ${this.id}`, sent);
    if (!this.id) {
      const { id } = await call("POST", "/conversations", { source: this.source });
      const { draft } = this;
      this.draft = "";
      remember(`sent ${this.id}`, null);
      remember(`sent ${id}`, sent);
      this.update({ id, draft });
      conversationEvents.dispatchEvent(new Event("saved"));
    }
    if (this.work.stopping) return false;
    const json = JSON.stringify(action);
    if (this.#unanswered?.json !== json) this.#unanswered = { json, key: newKey() };
    const turn = await streamTurn(this.id, action, this.#unanswered.key, this.#showProgress);
    this.#unanswered = null;
    if (!turn) return false;
    // Another tab may have added turns, and confirming in words changes an earlier one.
    if (turn.number !== this.turns.length || turn.confirms !== null) await this.#fetch();
    else this.turns = [...this.turns, turn];
    return true;
  }

  #showProgress = (progress) => {
    if (progress !== this.work.progress && !this.work.stopping)
      this.update({ work: { ...this.work, progress } });
  };

  /** Resolves to the step that a running turn is on, if there is one. */
  async #fetch() {
    const { progress, ...saved } = await call("GET", this.route);
    Object.assign(this, saved);
    return progress;
  }

  async #awaitRunningTurn(first) {
    const turnsBefore = this.turns.length;
    for (let progress = first; progress; progress = await this.#fetch()) {
      this.#showProgress(progress);
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
    return this.turns.length > turnsBefore;
  }

  /** A question that got no turn goes back into the box. On a broken line it may yet get one. */
  #settleQuestion(unsure = false) {
    const sent = recall(`sent ${this.id}`);
    if (!sent) return;
    const { text, turnsBefore } = sent;
    if (this.turns.slice(turnsBefore).some((turn) => turn.action.text === text)) {
      this.#takeBack(text);
      this.branchFrom = null;
    } else if (!this.draft.includes(text)) this.draft = `${text}\n${this.draft}`.trim();
    if (!unsure) remember(`sent ${this.id}`, null);
  }

  #takeBack(question) {
    if (this.draft === question) this.draft = "";
  }
}
