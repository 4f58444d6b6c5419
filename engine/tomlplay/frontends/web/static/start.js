// Defines `tomlplay`, and loads the rest if the browser can run it. It is no module, so that it runs from a file too.

(() => {
  const main = new URL("main.js", document.currentScript.src).href;

  function whatIsMissing() {
    if (location.protocol === "file:") {
      return "A browser cannot play this game from a file. Put its folder on a web site, or run “python -m http.server” in it.";
    }
    const features = {
      WebAssembly: window.WebAssembly,
      "WebGL 2": window.WebGL2RenderingContext,
      "compression streams": window.DecompressionStream,
    };
    const missing = Object.keys(features).filter((name) => !features[name]);
    return missing.length
      ? `This game needs ${missing.join(" and ")}, which this browser lacks or has switched off.`
      : "";
  }

  function showFailure(error) {
    document.getElementById("cover").hidden = false;
    document.getElementById("progress").hidden = true;
    document.getElementById("message").textContent = error.message;
    throw error;
  }

  const missing = whatIsMissing();
  const started = (missing ? Promise.reject(new Error(missing)) : import(main))
    .then((module) => module.start())
    .catch(showFailure);

  window.tomlplay = {
    ready: started.then(() => undefined),
    state: () => started.then((page) => page.state()),
    run: (script) => started.then((page) => page.run(script)),
  };
})();
