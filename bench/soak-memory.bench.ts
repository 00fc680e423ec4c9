/** A 30-minute run of every suite on one worker. Compares memory use and throughput early and late in the run. */
import { execa } from "execa";
import { type BenchmarkRow, computeMedian } from "./measure.ts";
import { CLI, createProject } from "./project.ts";

/**
 * A leak appears in the old generation. V8 resizes the young generation between 1 and 32 MB, which adds noise to the
 * resident size.
 */
const OLD_SPACE_REPORTER = `data:text/javascript,import { getHeapSpaceStatistics as spaces } from "node:v8";
const oldMb = () => spaces().find((space) => space.space_name === "old_space").space_size / 2 ** 20;
setInterval(() => console.error("old", oldMb()), 2000).unref();`;

interface Sample {
  readonly cases: number;
  readonly coordinatorMb: number;
  readonly coordinatorOldMb: number;
  readonly workerPid: number;
  readonly workerMb: number;
  readonly workerCpuSeconds: number;
}

/** The worker is the child process with the most CPU time. */
async function takeSample(pid: number, cases: number, coordinatorOldMb: number): Promise<Sample> {
  const { stdout } = await execa`ps -o pid=,rss=,cputimes= --sort=-cputimes -p ${pid} --ppid ${pid}`;
  const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const [coordinatorRow, workerRow] = [true, false].map(
    (isCoordinator) => rows.find(([id]) => (id === pid) === isCoordinator) as number[],
  );
  const [workerPid, workerKb, workerCpuSeconds] = workerRow;
  return {
    cases,
    coordinatorMb: coordinatorRow[1] / 1024,
    coordinatorOldMb,
    workerPid,
    workerMb: workerKb / 1024,
    workerCpuSeconds,
  };
}

/** A subject may crash its worker, and the CPU time of the replacement starts at zero. */
function getCaseRate(samples: readonly Sample[]): number {
  const sumIncrease = (key: keyof Sample): number =>
    samples.slice(1).reduce((sum, sample, index) => {
      const before = samples[index];
      return sample.workerPid === before.workerPid ? sum + sample[key] - before[key] : sum;
    }, 0);
  return sumIncrease("cases") / sumIncrease("workerCpuSeconds");
}

export default async function* benchmarkMemory(): AsyncIterable<BenchmarkRow> {
  const args = ["--import", OLD_SPACE_REPORTER, CLI, "fuzz", "--time", "30m", "--workers", "1", "--corpus", "corpus"];
  const run = execa("node", args, { cwd: createProject(), reject: false, stdout: "ignore" });
  const samples: Sample[] = [];
  let oldMb = 0;
  for await (const line of run.iterable({ from: "stderr" })) {
    if (line.startsWith("old ")) oldMb = Number(line.slice("old ".length));
    const cases = /^searching: .*?([\d,]+) cases/.exec(line.replace(/\d+ s,/, ""))?.[1];
    if (cases) samples.push(await takeSample(run.pid as number, Number(cases.replaceAll(",", "")), oldMb));
  }
  const sixth = Math.floor(samples.length / 6);
  const [early, late] = [samples.slice(sixth, 2 * sixth), samples.slice(-sixth)];
  const createRow = (label: string, unit: string, computeMetric: (window: Sample[]) => number): BenchmarkRow => ({
    label: `${label}, minutes 25 to 30`,
    unit,
    quarrel: computeMetric(late),
    peer: { name: "minutes 5 to 10", value: computeMetric(early) },
  });
  yield createRow("the coordinator", "MB", (window) => computeMedian(window.map(({ coordinatorMb }) => coordinatorMb)));
  yield createRow("its old generation", "MB", (window) =>
    computeMedian(window.map(({ coordinatorOldMb }) => coordinatorOldMb)),
  );
  yield createRow("the worker", "MB", (window) => computeMedian(window.map(({ workerMb }) => workerMb)));
  yield createRow("the rate", "cases per CPU second", getCaseRate);
  yield {
    label: "worker restarts",
    unit: "",
    quarrel: new Set(samples.map(({ workerPid }) => workerPid)).size - 1,
  };
}
