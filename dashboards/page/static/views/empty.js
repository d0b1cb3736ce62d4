import { guide } from "../parts.js";

export function nothingStored({ brands }) {
  const tracked = brands.length ? `Nothing mentions ${brands.map((brand) => brand.name).join(", ")} so far. ` : "";
  const brand = brands.length ? brands[0].name : "Your Brand";
  const option = `--brand '${brand.replaceAll("'", "'\\''")}'`;
  return guide("No posts yet", `${tracked}Bring some in from another terminal, and this page fills by itself.`,
    ["Follow Bluesky live, with no account", `brandpulse watch bluesky ${option}`],
    ["Read an export or a recording", `brandpulse replay posts.csv ${option}`],
    ["Look around first, with invented data", "brandpulse demo"]);
}
