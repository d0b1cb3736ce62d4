// The columns that influencers and a campaign's creators share.

import { h } from "../dom.js";
import { count, decimal, networkName, short, signed } from "../format.js";
import { postsLink, sentimentBar, toned } from "../parts.js";

/** `scope` narrows the posts that a name opens. */
export function authorColumn(scope = {}) {
  return {
    title: "Author",
    text: true,
    cell: (row) => h(".author", null,
      h("span.avatar", { "aria-hidden": "true" }, [...row.author][0].toUpperCase()),
      h("span", null,
        postsLink({ ...scope, brand: row.brand, author: row.author, source: row.source }, row.author),
        networkName(row.source) && h("small.meta", null, networkName(row.source)))),
  };
}

export const COLUMNS = {
  posts: { title: "Posts", cell: (row) => count(row.posts) },
  net: { title: "Net", help: "Net sentiment of their posts", cell: (row) => toned(row.net_sentiment, signed) },
  mix: { title: "Mix", text: true, minor: true, help: "Positive, neutral and negative", cell: sentimentBar },
  reach: { title: "Reach", needs: "reach", help: "Followers", cell: (row) => short(row.reach) },
  engagement: { title: "Engagement", needs: "engagement", minor: true, help: "Likes, reposts and replies", cell: (row) => short(row.engagement) },
  amplification: { title: "Amplification", needs: "amplification", minor: true, help: "Likes, reposts and replies per post", cell: (row) => short(row.amplification) },
  passion: { title: "Passion", minor: true, help: "Rises with posting often, and with praise on many days", cell: (row) => decimal(row.passion) },
};
