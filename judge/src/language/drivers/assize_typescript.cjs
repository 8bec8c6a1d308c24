// Turns TypeScript into JavaScript beside it. Takes the compiler's library, the main file, and the sources that it uses.
// Types are not checked: without Node's own, which the compiler does not bring, right programs would fail.
"use strict";

const fs = require("fs");
const path = require("path");
const vm = require("vm");

const [library, main, ...sources] = process.argv.slice(2);
/** @type {any} */
const ts = require(library);

/**
 * @param {string} file
 * @param {boolean} asModule
 * @returns {string}
 */
function translate(file, asModule) {
    const compilerOptions = {
        target: "es2022",
        module: asModule ? "es2022" : "commonjs",
        esModuleInterop: true,
        rewriteRelativeImportExtensions: ts.versionMajorMinor.localeCompare("5.7", "en", { numeric: true }) >= 0,
    };
    const options = { fileName: file, compilerOptions, reportDiagnostics: true };
    const { outputText, diagnostics } = ts.transpileModule(fs.readFileSync(file, "utf8"), options);
    const errors = diagnostics.filter((/** @type {{file?: object}} */ error) => error.file);
    if (errors.length > 0) {
        const host = { getCanonicalFileName: String, getCurrentDirectory: () => ".", getNewLine: () => "\n" };
        console.error(ts.formatDiagnostics(errors, host));
        process.exit(1);
    }
    return outputText;
}

/**
 * Only a module may have an `await` outside of functions, or `import.meta`.
 * @param {string} code
 * @returns {boolean}
 */
function needsModule(code) {
    try {
        vm.compileFunction(code.replace(/^#!/, "//"));
        return false;
    } catch {
        return /\bawait\b|\bimport\.meta\b/.test(code);
    }
}

const asModule = needsModule(translate(main, false));
for (const file of new Set([main, ...sources].filter((file) => !file.endsWith(".d.ts")))) {
    const code = translate(file, asModule);
    fs.writeFileSync(file.replace(/\.ts$/, ".js"), code);
    if (file === main) {
        fs.writeFileSync(`${main}.js`, code);
    }
    // The author's own may say the other.
    const manifest = JSON.stringify({ type: asModule ? "module" : "commonjs" });
    fs.writeFileSync(path.join(path.dirname(file), "package.json"), manifest);
}
