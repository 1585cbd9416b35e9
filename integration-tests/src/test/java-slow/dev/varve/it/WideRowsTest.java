package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Rows that take many times the heap once they are decoded, written, read and maintained in a process with 1 GB. */
@Tag("slow")
@Timeout(900)
class WideRowsTest extends LakeTest {
    private List<String> printedBy(String scenario) throws Exception {
        Path log = folder("_" + scenario + ".log");
        Process worker = JavaProcess.start(
                WideRowsWorker.class, "1g", log, scenario, log.getParent().toString());
        try {
            List<String> lines = worker.inputReader().lines().toList();
            assertThat(worker.waitFor()).as(lines + Files.readString(log)).isZero();
            return lines;
        } finally {
            worker.destroyForcibly();
        }
    }

    @Test
    void aColumnThatAnUpdateMadeWideIsReadAndFolded() throws Exception {
        assertThat(printedBy("updated"))
                .containsExactly(
                        "[0,1] [1,20000]",
                        "[2520014000]",
                        "[0]",
                        "[2520014000]",
                        "no faults",
                        "[0,1] [1,5000]",
                        "[630014000]",
                        "[0]",
                        "[630014000]",
                        "no faults");
    }

    @Test
    void overlappingInsertsOfLongStringsAreMergedAndCompacted() throws Exception {
        assertThat(printedBy("strings")).containsExactly("134400 rows in order", "maintained", "134400 rows in order");
    }

    @Test
    void overlappingInsertsOfThousandsOfColumnsAreMergedAndCompacted() throws Exception {
        assertThat(printedBy("columns")).containsExactly("16800 rows in order", "maintained", "16800 rows in order");
    }
}
