/** Python, off the page's thread. It reports its progress, then answers one request at a time. */
const RUNTIME = new URL(".", import.meta.url).href;
const download = fetch;

// Pyodide avoids a crash on iPads, which it knows by their touch points. Only the page has those.
const touchPoints = Number(new URL(import.meta.url).searchParams.get("touch"));
Object.defineProperty(navigator, "maxTouchPoints", { value: touchPoints });

/** A static host may ask for no caching, and a browser's own cache may refuse files this large. */
async function keptOrFetched(/** @type {RequestInfo | URL} */ address) {
  const cache = await self.caches?.open(RUNTIME).catch(() => undefined);
  const old = await cache?.match(address);
  const response = old ?? (await download(address));
  if (!response.ok) throw new Error(`${response.status} for ${response.url.split("/").pop()}`);
  const body = await response.blob();
  if (!old) cache?.put(address, new Response(body)).catch(() => {});
  postMessage({ progress: true });
  return new Response(body, { headers: { "content-type": "application/wasm" } });
}

async function start() {
  const names = ["packages.tar.zst", "python_stdlib.zip", "pyodide.asm.wasm", "pyodide-lock.json"];
  const files = new Map(names.map((name) => [RUNTIME + name, keptOrFetched(RUNTIME + name)]));
  const modules = ["pyodide.js", "pyodide.asm.js"].map((name) => import(RUNTIME + name));
  // Pyodide would wait for ever for a file that fails, so it is only started once all are here.
  const [{ loadPyodide }, core, packages] = await Promise.all([...modules, ...files.values()]);
  self.fetch = (address) => files.get(String(address)) ?? download(address);
  const pyodide = await loadPyodide({
    indexURL: RUNTIME,
    createPyodideModule: core.default,
  });
  files.clear();
  postMessage({ progress: true });
  // The archive is our own, and checking each of its paths would double the time.
  pyodide.FS.writeFile("/tmp/packages.tar.zst", new Uint8Array(await packages.arrayBuffer()));
  const { unpack_archive } = pyodide.pyimport("shutil");
  unpack_archive.callKwargs("/tmp/packages.tar.zst", { filter: "fully_trusted" });
  pyodide.FS.unlink("/tmp/packages.tar.zst");
  const { answer } = pyodide.pyimport("milviz.live");
  self.onmessage = ({ data }) => postMessage({ reply: answer(data) });
  postMessage({ ready: true });
  const site = RUNTIME.replace(/\w+\/$/, "");
  for (const name of (await self.caches?.keys().catch(() => [])) ?? []) {
    if (name.startsWith(site) && name !== RUNTIME) caches.delete(name);
  }
}

start().catch((error) => {
  postMessage({ failure: String(error.message ?? error) });
  if (!(error instanceof TypeError)) self.caches?.delete(RUNTIME); // a lost connection spoils none
});
