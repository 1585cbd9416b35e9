package dev.varve.internal.storage;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.TestTable;
import dev.varve.internal.metadata.TableVersion;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NoHardLinksTest {
    @TempDir
    Path folder;

    private static VersionPublisher publisher(TableStore store, boolean singleWriter) {
        RawLocalFileSystem fs =
                (RawLocalFileSystem) FileSystems.of(store.paths().resolve("metadata"), store.conf());
        return new VersionPublisher(
                store.paths(),
                store.files(),
                new VersionLog(store.files()),
                new ExclusiveCreate.HardLink(fs, fs, singleWriter, (link, existing) -> {
                    throw new FileSystemException(link.toString(), existing.toString(), "Operation not permitted");
                }));
    }

    @Test
    void aMountWithoutHardLinksIsWrittenOnlyUnderTheSingleWriterPromise() {
        TableVersion first = TestTable.at(folder.resolve("a")).create().latest();
        TableVersion rival = TestTable.at(folder.resolve("b")).create().latest();
        TableStore store = TestTable.at(folder.resolve("t")).store;

        assertRefused(
                () -> publisher(store, false).publish(first),
                "VARVE_UNSAFE_STORAGE",
                "no hard links",
                "'single-writer' = 'true'");
        assertThat(publisher(store, true).publish(first)).isTrue();
        assertThat(publisher(store, true).publish(rival)).isFalse();

        assertThat(store.latest()).isEqualTo(first);
        assertThat(folder.resolve("t/metadata").toFile().list()).containsExactlyInAnyOrder("0.json", "hint.json");
    }
}
