package dev.varve.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.metadata.LiveFragment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RacingProcessesTest {
    private static final int PROCESSES = 8;
    private static final int APPENDS = 15;

    /** One of the writers. It waits until all are ready, so that they really race. */
    public static void main(String[] arguments) throws IOException {
        TestTable table = TestTable.at(Path.of(arguments[0]));
        table.latest();
        System.out.println("ready");
        System.in.read();
        for (int i = 0; i < APPENDS; i++) {
            table.append(Integer.parseInt(arguments[1]));
        }
    }

    @Test
    void eightAppendingProcessesAllCommit(@TempDir Path folder) throws Exception {
        TestTable table = TestTable.at(folder.resolve("t")).create();
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<Process> writers = new ArrayList<>();
        try {
            for (int i = 0; i < PROCESSES; i++) {
                writers.add(new ProcessBuilder(
                                java,
                                "-Xmx128m",
                                "-XX:TieredStopAtLevel=1",
                                "-XX:+UseSerialGC",
                                "-cp",
                                System.getProperty("java.class.path"),
                                getClass().getName(),
                                table.store.paths().root().substring("file:".length()),
                                Integer.toString(i))
                        .redirectError(folder.resolve(i + ".log").toFile())
                        .start());
            }
            for (Process writer : writers) {
                writer.inputReader().lines().filter("ready"::equals).findFirst();
            }
            for (Process writer : writers) {
                writer.getOutputStream().close();
            }
            for (int i = 0; i < PROCESSES; i++) {
                assertThat(writers.get(i).waitFor(3, TimeUnit.MINUTES)).isTrue();
                assertThat(writers.get(i).exitValue())
                        .as(Files.readString(folder.resolve(i + ".log")))
                        .isZero();
            }
        } finally {
            writers.forEach(Process::destroyForcibly);
        }

        List<LiveFragment> live = table.live();
        assertThat(table.latest().version()).isEqualTo(PROCESSES * APPENDS);
        assertThat(live)
                .extracting(each -> each.fragment().lineage().firstRowId())
                .isEqualTo(LongStream.range(0, PROCESSES * APPENDS)
                        .map(i -> i * TestTable.ROWS)
                        .boxed()
                        .toList());
        assertThat(live).extracting(LiveFragment::updated).isSorted().doesNotHaveDuplicates();
        assertThat(live.stream()
                        .collect(Collectors.groupingBy(each -> each.placement().partition(), Collectors.counting()))
                        .values())
                .containsOnly((long) APPENDS);
    }
}
