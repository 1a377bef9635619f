// The container that Lab expects of a prebuilt extension. The modules import nothing from Lab,
// so the browser loads them as they are and there is nothing to build.
(() => {
  const here = document.currentScript.src;
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.gdlib = {
    init() {},
    async get(name) {
      const plugin = await import(new URL(name, here));
      return () => ({ __esModule: true, default: plugin.default });
    },
  };
})();
