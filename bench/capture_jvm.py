"""What the JVM agent costs. No peer gives locals on the JVM, so the measure is the unobserved run."""

from __future__ import annotations

from common import WORK, Subject, exports, run, side_by_side, table

PROGRAM = """public class Load {
    static int parse(int n) { if (n % 2 == 0) throw new IllegalStateException("even"); return n; }
    public static void main(String[] words) {
        long sum = 0;
        if (words[0].startsWith("CPU")) for (long n = 0; n < 400_000_000L; n++) sum += n * n % 7;
        if (words[0].endsWith("throws"))
            for (int n = 0; n < 1_000_000; n++) try { sum += parse(n); } catch (RuntimeException error) { sum++; }
        System.out.println(sum);
    }
}
"""


def main() -> None:
    armed = exports()
    (WORK / "Load.java").write_text(PROGRAM)
    run(["javac", "-g", "Load.java"], cwd=WORK)
    rows = []
    for case, repetitions in {"start-up": 30, "CPU-bound": 5, "500,000 caught throws": 7}.items():
        command = ["java", "Load", case]
        subjects = {"clean": Subject(command, WORK), "gb": Subject(command, WORK, armed)}
        clean, observed = (cost.cpu_ms for cost in side_by_side(subjects, repetitions).values())
        rows.append([case, f"{clean:.0f}", f"{observed / clean:.2f}"])
    table("Processor time over that of an unobserved JVM", ["program", "clean, ms", "gb"], rows)


if __name__ == "__main__":
    main()
