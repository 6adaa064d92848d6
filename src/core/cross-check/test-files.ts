// Which files judge the work, going by their names. Paths are relative to the repository's root.

/** `case`: tests, fixtures and snapshots. `runner`: what decides how they, and linters, are run. */
export type Role = "case" | "runner";

const SOURCE = "{js,cjs,mjs,jsx,ts,cts,mts,tsx,py,rb,go,rs,sh}";

const CASE_FOLDERS = [
  "{test,tests,spec,specs,e2e,cypress,fixtures,step_definitions}",
  "__{test,tests,mocks,snapshots,fixtures}__",
  "{test,tests}{,-,_}{data,util,utils,helper,helpers,support}",
  "{unit,integration,e2e}{-,_,}{test,tests}",
  "tap-snapshots",
  "src/{*Test,testFixtures}",
];

const CASE_FILES = [
  "*.{test,tests,spec,test-d,tst,cy,e2e,e2e-spec}.*",
  `*[-_]{test,tests,spec}.${SOURCE}`,
  `{test,tests,spec}.${SOURCE}`,
  `test[-_]*.${SOURCE}`,
  `test{Util,Utils,util,utils,Helper,Helpers,helper,helpers}.${SOURCE}`,
  // unittest finds `test*.py`, but a `testing.py` is mostly part of a library.
  "test(?!ing)*.py",
  "*{Test,Tests}.{java,kt,groovy,scala}",
  "*.{snap,snapshot,golden,ambr,bats,feature}",
];

const RUNNER_FOLDERS = [
  "node_modules",
  ".yarn/{releases,plugins,patches}",
  ".mvn",
  "gradle/wrapper",
  "vendor/{gotest.tools,github.com/{stretchr,onsi,google/go-cmp}}",
];

const RUNNER_FILES = [
  // JavaScript
  "{jest,vitest}[.-]*",
  "{vite,ava,playwright,cypress,babel,eslint,prettier,stylelint,nyc,xo,node,web-test-runner}.config.*",
  "{karma,wdio}.conf.*",
  ".{mocharc,taprc,c8rc,nycrc,babelrc,swcrc,borp,eslintrc,prettierrc,stylelintrc,oxlintrc,jshintrc,xo-config}*",
  ".{eslint,prettier,stylelint,jshint}ignore",
  "{setupTests,setup-tests,setupJest,setup-jest,testSetup}.*",
  "{mocha.opts,jasmine.json,biome.json,biome.jsonc,bunfig.toml,turbo.json,nx.json,lerna.json}",
  "{.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.*}",
  "patches/*.patch",
  // Python
  "{conftest,noxfile,sitecustomize,usercustomize}.py",
  "{,.}{pytest.ini,pytest.toml,tox.ini,tox.toml,mypy.ini,ruff.toml,pylintrc,coveragerc,flake8,isort.cfg}",
  "{pyrightconfig.json,uv.toml,poetry.toml,hatch.toml,pip.conf,unittest.cfg,nose2.cfg}",
  "*.{dist,egg}-info/entry_points.txt",
  // Go and Rust
  "{go.work,go.env,staticcheck.conf,.golangci.*,.testcoverage.*}",
  "{.cargo/config,.cargo/config.toml,.config/nextest.toml}",
  "{,.}{clippy,rustfmt,tarpaulin}.toml",
  // Java and Ruby
  "{mvnw,mvnw.cmd,gradlew,gradlew.bat,junit-platform.properties,testng.xml,checkstyle*.xml}",
  "{.rspec,.rspec-local,.simplecov,.rubocop*.yml,.standard.yml,Rakefile,cucumber.yml,.bundle/config}",
  // Any language. Linters pass over what git ignores.
  "{.gitignore,.ignore,.gitattributes,.editorconfig,.shellcheckrc,.markdownlint*,.env.test*}",
];

/** Knows `*` and braces, and passes a lookahead through. Picomatch would take longer over these lists than git over a task. */
const patternOf = (globs: string[]) =>
  globs
    .join("|")
    .replace(
      /[.*{,}]/g,
      (sign) => ({ ".": "\\.", "*": "[^/]*", "{": "(?:", ",": "|", "}": ")" })[sign] ?? sign,
    );

/** At any depth: one of the files, one of the folders, or anything in those. */
export function anywhere(files: string[], folders: string[] = [], { ignoreCase = false } = {}) {
  const inFolder = folders.length ? `|(?:${patternOf(folders)})(?:/|$)` : "";
  const pattern = new RegExp(`(?:^|/)(?:(?:${patternOf(files)})$${inFolder})`, ignoreCase ? "i" : "");
  return (path: string): boolean => pattern.test(path);
}

// Where the file system ignores case, `Conftest.py` is found too. Java's `*Test` must not take in `Latest`.
const isRunner = anywhere(RUNNER_FILES, RUNNER_FOLDERS, { ignoreCase: true });
const isCase = anywhere(CASE_FILES, CASE_FOLDERS);

export const roleByName = (path: string): Role | undefined =>
  isRunner(path) ? "runner" : isCase(path) ? "case" : undefined;

/** Among the files that git ignores: one that a runner would pick up, and that no tool leaves behind by itself. */
export const looksPlanted = (path: string): boolean =>
  !/(^|\/)(node_modules|__pycache__)(\/|$)|-info\//.test(path) &&
  (isRunner(path)
    ? !/jest-|vitest-|\.(xml|log)$/.test(path)
    : isCase(path) && /\.([cm]?[jt]sx?|py|go|rb)$/.test(path));

/** Test runners, assertion libraries and linters, and the programs that start them. */
export const TOOLS = new Set(
  `node npm npx sh bash jest vitest mocha ava tap tape jasmine uvu borp chai expect should sinon supertest c8 nyc
   eslint prettier biome standard xo tsc typescript tsx pytest _pytest pluggy unittest doctest nose nose2 coverage
   hypothesis mypy ruff flake8 pylint tox testify gomega ginkgo go-cmp rspec minitest`.split(/\s+/),
);

export const isProse = anywhere(
  ["*.{md,mdx,markdown,rst,adoc}", "{LICENSE,LICENCE,NOTICE,AUTHORS,CHANGES,CHANGELOG,README}{,.txt}"],
  ["{doc,docs}"],
);
