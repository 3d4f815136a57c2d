/** For the build: runs code in a page's Python, with milviz unpacked and this folder as /site. */

/**
 * @param {string} packages the archive that holds milviz
 * @param {string} code
 */
export async function runPython(packages, code) {
  const [{ loadPyodide }, core] = await Promise.all(
    ["./pyodide.js", "./pyodide.asm.js"].map((name) => import(name)),
  );
  const pyodide = await loadPyodide({ indexURL: "./", createPyodideModule: core.default });
  pyodide.FS.mkdir("/site");
  pyodide.mountNodeFS("/site", ".");
  pyodide.pyimport("shutil").unpack_archive(`/site/${packages}`);
  pyodide.runPython(code);
}
