package dev.varve.internal.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.commit.TestTable;
import dev.varve.internal.storage.TableStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportFileTest {
    private static final String PAGE = LayoutReport.SIGNATURE + "é";

    @TempDir
    Path folder;

    private TableStore store;

    @BeforeEach
    void createTable() {
        store = TestTable.at(folder.resolve("t")).create().store;
    }

    @Test
    void aReportCreatesItsFolderAndReplacesAnEarlierOne() throws IOException {
        Path file = folder.resolve("t 100%/a+b.html");
        write(file.toString(), PAGE + " and longer");

        assertThat(write(" file://" + file + " ", PAGE)).isEqualTo("file:" + file);
        assertThat(Files.readString(file)).isEqualTo(PAGE);
        assertThat(file.getParent().toFile().list()).containsExactly("a+b.html");
    }

    @Test
    void nothingElseIsOverwritten() throws IOException {
        Path notes = Files.writeString(folder.resolve("notes.html"), "<!DOCTYPE html>\nmine");
        Path empty = Files.createFile(folder.resolve("empty"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), notes);
        Path broken = Files.createSymbolicLink(folder.resolve("broken"), folder.resolve("t/new.html"));

        Stream.of(notes, empty, link, broken, folder)
                .forEach(path -> assertRefused(path.toString(), "not an earlier report"));
        assertThat(notes).hasContent("<!DOCTYPE html>\nmine");
        assertThat(folder.resolve("t/new.html")).doesNotExist();
    }

    @Test
    void nothingIsWrittenInsideTheTableHoweverItIsSpelled() throws IOException {
        Files.createSymbolicLink(folder.resolve("alias"), folder.resolve("t"));

        Stream.of("t", "t/r.html", "t/metadata/1.json", "x/../t/r.html", "alias/new/r.html")
                .forEach(path -> assertRefused(folder + "/" + path, "inside the table"));
        assertThat(folder.resolve("t").toFile().list()).containsExactly("metadata");
    }

    @Test
    void aBlankPathOrAFolderIsRefused() {
        assertRefused(" ", "not a path");
        assertRefused(folder + "/reports/", "names a folder");
    }

    private String write(String location, String page) {
        return new ReportFile(store, location).write(page);
    }

    private void assertRefused(String location, String cause) {
        assertThatThrownBy(() -> write(location, PAGE))
                .as(location)
                .hasMessageContainingAll("VARVE_INVALID_ARGUMENT", cause);
    }
}
