// The posts behind a number, and the place to correct them. The list holds still while it is open.

import { get, post as send } from "./api.js";
import { h, render } from "./dom.js";
import { period } from "./format.js";
import { labelOptions, note, picker } from "./parts.js";
import { editablePost, postKey } from "./post.js";
import { href, navigate, postsHref, postsState } from "./state.js";

const PAGE = 50;
const MAX_POSTS = 1000;
const ORDERS = [["", "Newest first"], ["oldest", "Oldest first"], ["engagement", "Most reactions"], ["followers", "Most followers"]];

const dialog = document.getElementById("posts");
let shown = { posts: [] };
let outcome;

export async function showPosts(context) {
  const url = location.search;
  const filter = postsState();
  if (!filter) {
    shown = { posts: [] };
    return dialog.close();
  }
  if (shown.url === url) return;
  const limit = Number(filter.limit) || PAGE;
  outcome = null;
  const posts = await load({ ...context.query, ...filter, limit });
  if (url !== location.search) return;
  shown = { url, context, filter, limit, posts };
  draw();
  if (!dialog.open) dialog.showModal();
}

function load(query) {
  return get("posts", query).catch((error) => {
    outcome = { text: error.message };
    return [];
  });
}

function draw() {
  const { context, filter, limit, posts } = shown;
  const [start, end] = [Number(filter.from ?? context.start), Number(filter.to ?? context.end)];
  const about = filter.brand?.split(",").map(context.nameOf).join(", ") ?? "All brands";
  const scope = [
    filter.author && `by ${filter.author}`,
    filter.term && `with “${filter.term}”${filter.term.startsWith("#") ? "" : ", among up to 2,000 sampled"}`,
    filter.campaign && "in the campaign",
    end - start > 1 && period(start, end),
  ];
  render(dialog,
    h("header", null,
      h("h2", { id: "posts-title" }, `Posts about ${about}`, h("small", null, scope.filter(Boolean).join(" · "))),
      h("button.quiet", { type: "button", "data-action": "close" }, "Close")),
    h(".filters", null,
      picker("Sentiment", "posts.label", [["", "Any sentiment"], ...labelOptions(), ["unscored", "Unscored"]], filter.label),
      picker("Order", "posts.order", ORDERS, filter.order),
      picker("Spam", "posts.spam", [["", "Counted"], ["true", "Marked as spam"]], filter.spam)),
    h(".list", null,
      posts.map((post) => editablePost(post, context.nameOf(post.brand))),
      !posts.length && note("No posts match."),
      posts.length === limit && (limit < MAX_POSTS
        ? h("a.more", { href: href({ "posts.limit": Math.min(limit * 2, MAX_POSTS) }) }, "Show more")
        : note("Narrow the range to see the rest, or export them with brandpulse report --xlsx."))),
    h(".outcome", { role: "status" }, outcome?.text, outcome?.undo && h("button", { type: "button", "data-action": "undo" }, "Undo")));
}

async function correct(route, body, text, undo) {
  try {
    await send(`corrections/${route}`, body);
    outcome = { text, undo: undo && (() => correct(route, { ...body, ...undo }, "Undone.")) };
  } catch (error) {
    outcome = { text: `Not saved: ${error.message}` };
  }
  dispatchEvent(new Event("corrected"));
  shown.posts = await load({ ...shown.context.query, ...shown.filter, limit: shown.limit });
  if (dialog.open) draw();
}

function toggleSpam(isSpam, subject, name) {
  const text = isSpam ? `${name} counts again.` : `${name} is left out of every figure.`;
  return correct("spam", { ...subject, spam: !isSpam }, text, { spam: isSpam });
}

const ACTIONS = {
  close: () => dialog.close(),
  undo: () => outcome.undo(),
  label: (post, { value }) => correct("label", { post: post.key, brand: post.brand, label: value || null },
    "Label saved. Every figure follows.", { label: post.corrected ? post.label : null }),
  post: (post) => toggleSpam(post.spam, { post: post.key }, "The post"),
  author: (post) => toggleSpam(post.spam_author, { author: post.author, source: post.source }, post.author),
};

function act({ target }) {
  const key = target.closest("[data-key]")?.dataset.key;
  ACTIONS[target.dataset.action]?.(shown.posts.find((post) => postKey(post) === key), target);
}

dialog.addEventListener("change", act);
dialog.addEventListener("click", (event) => {
  if (event.target === dialog) dialog.close();
  else if (event.target.matches("button")) act(event);
});
dialog.addEventListener("close", () => postsState() && navigate(postsHref()));
