package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PublicSurfaceTest extends LakeTest {
    @Test
    void nothingThatTheReleaseOfferedHasGone() throws Exception {
        List<String> released = Files.readAllLines(ReleaseFilesTest.GOLDEN.resolve("surface.txt"));
        Set<String> offered = PublicSurface.lines(spark, Path.of(".."));

        assertThat(released).contains("error VARVE_CONFLICT", "read-option eventTimeFrom", "property sort-order");
        // A procedure that now requires no argument still takes every call that it took.
        assertThat(released.stream()
                        .filter(line -> !offered.contains(line)
                                && !offered.contains(line.replaceAll(" requires .*", " requires []"))))
                .isEmpty();
    }
}
