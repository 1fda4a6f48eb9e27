/* Talks to the server: edits in order and each exactly once, and a look every second for another tab's. */

import { ask, Refusal, Silence } from "/viewer/requests.js";
import { askToRecalibrate } from "./dialogs.js";
import { say, settings } from "./page.js";

const POLL_MS = 1000;
const newName = () => crypto.randomUUID().replaceAll("-", "");

export class Link {
  /** `page` has show(view, touched), refused(refusal, edit, hasWaited), showStatus(), isBusy, and the `view` and `line` that it wants. */
  constructor(page) {
    Object.assign(this, { page, queue: [], waited: new WeakSet(), isWorking: false, isStale: true, status: null });
    /** Why nothing can be saved now, if that is so. Edits wait in the queue and are sent again. */
    this.fault = "";
    // A reloaded tab keeps its undo history. A duplicated one inherits the storage too, and must not.
    const isReloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
    this.tab = sessionStorage.tab = (isReloaded && sessionStorage.tab) || newName();
    setInterval(() => (!document.hidden || this.queue.length) && this.work(true), POLL_MS);
    document.addEventListener("visibilitychange", () => this.work(true));
  }

  /** Gives the name of the request, which is also the key of a finding that it draws. */
  send(edit) {
    const { stamp, step, line } = this.page.view, request = newName();
    this.queue.push({ stamp, seen: step, line, ...edit, tab: this.tab, request });
    this.work();
    return request;
  }

  refresh() {
    this.isStale = true;
    return this.work();
  }

  get query() {
    const { line, view } = this.page;
    return new URLSearchParams({ language: settings.language, tab: this.tab, line: line ?? "", scene: view?.sceneStamp ?? "" });
  }

  /** One request at a time, so that no answer overtakes another. */
  async work(isPolling = false) {
    this.page.showStatus();
    if (this.isWorking) return;
    this.isWorking = true;
    try {
      if (isPolling && !this.queue.length) {
        this.status = await ask(`/api/status?${this.query}`);
        this.isStale ||= this.status.name !== this.page.view?.name && !this.page.isBusy;
      }
      while (this.queue.length || this.isStale) await (this.queue.length ? this.sendNext() : this.fetchView());
      this.fault = "";
    } catch (error) {
      if (error instanceof Silence) this.fault = say("page_lost");
      else if (error.isOtherProject) this.fault = say("page_other_project");
      else if (error instanceof Refusal) this.fault = say("page_unavailable", { problem: error.message });
      else throw error;
      for (const edit of this.queue) this.waited.add(edit);
    } finally {
      this.isWorking = false;
      this.page.showStatus();
    }
  }

  async sendNext() {
    const [edit] = this.queue;
    this.isStale = true;
    try {
      const { recalibration, touched } = await ask(`/api/edit?${this.query}`, edit);
      // It stays at the head of the queue while the question is open, and is sent again if the answer is yes.
      if (recalibration && (edit.may_recalibrate = await askToRecalibrate(recalibration))) return;
      if (!recalibration) Object.assign(this, { touched, status: { ...this.status, isWritten: false } });
    } catch (error) {
      if (!(error instanceof Refusal) || error.isUnavailable || error.isOtherProject) throw error;
      this.page.refused(error, edit, this.waited.has(edit));
    }
    this.queue.shift();
    this.page.showStatus();
  }

  async fetchView() {
    const { line } = this.page, view = (this.status = await ask(`/api/view?${this.query}`)), { touched } = this;
    // What the page has already drawn of later edits must not flicker back.
    if (this.queue.length || line !== this.page.line) return;
    Object.assign(this, { isStale: false, touched: null });
    this.page.show(view, touched);
  }
}
