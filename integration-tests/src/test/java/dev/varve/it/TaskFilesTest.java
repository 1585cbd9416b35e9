package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.storage.TableStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.spark.TaskContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Who writes a statement's files, and what becomes of them when a task fails. */
class TaskFilesTest extends LakeTest {
    private List<Path> dataFolder() throws IOException {
        try (Stream<Path> files = Files.list(folder("t").resolve("data"))) {
            return files.sorted().toList();
        }
    }

    /** Hadoop reports a full local disk with an {@link Error}, whose constructor is not public. */
    private static Error diskFull() {
        try {
            java.lang.reflect.Constructor<org.apache.hadoop.fs.FSError> error =
                    org.apache.hadoop.fs.FSError.class.getDeclaredConstructor(Throwable.class);
            error.setAccessible(true);
            return error.newInstance(new IOException("No space left on device"));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("FSError has changed", e);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"create", "close"})
    void aTaskThatFillsTheDiskLeavesNoFile(String failing) throws IOException {
        run("CREATE TABLE t AS SELECT id FROM range(0, 10, 1, 1)", "INSERT INTO t VALUES (10)");
        List<Path> before = dataFolder();

        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals(failing) && done && path.endsWith(".parquet")) {
                        throw diskFull();
                    }
                },
                () -> {
                    assertThatThrownBy(() -> sql("INSERT INTO t VALUES (11)")).hasStackTraceContaining("No space left");
                    assertThatThrownBy(() -> call("rewrite_data_files('t')")).hasStackTraceContaining("No space left");
                });

        assertThat(dataFolder()).isEqualTo(before);
    }

    /** As S3 does, it stores a file only when that is closed, and can give one up instead. */
    public static final class Uploads extends RawLocalFileSystem {
        static final List<String> ENDINGS = new CopyOnWriteArrayList<>();

        private static final class Upload extends ByteArrayOutputStream
                implements org.apache.hadoop.fs.Abortable, StreamCapabilities {
            @Override
            public boolean hasCapability(String name) {
                return name.equals(ABORTABLE_STREAM);
            }

            @Override
            public AbortableResult abort() {
                ENDINGS.add("abort");
                return null;
            }

            @Override
            public void close() {
                ENDINGS.add("close");
            }
        }

        @Override
        public FSDataOutputStream create(org.apache.hadoop.fs.Path path, boolean overwrite) throws IOException {
            return new FSDataOutputStream(new Upload(), null);
        }
    }

    @Test
    void anUnfinishedUploadIsGivenUpBeforeItIsClosed() throws IOException {
        sql("CREATE TABLE t (id INT)");
        TableStore store = Sessions.store(
                spark,
                folder("t").toString(),
                Map.of("fs.file.impl", Uploads.class.getName(), "fs.file.impl.disable.cache", "true"));
        WriteContext context =
                TaskContexts.writing(spark, "t", store, store("t").latest().definition());
        StartedFiles outputs = new StartedFiles(context);
        outputs.deletions(RoaringBitmap.bitmapOf(1));
        outputs.parquet(context.columns(), new int[] {0}).write(null);

        outputs.discard();

        assertThat(Uploads.ENDINGS).containsExactly("close", "abort", "close");
    }

    @Test
    void tasksWriteTheDeletionFilesOfAnOverwrite() throws Exception {
        sql("CREATE TABLE t AS SELECT id, id % 2 AS odd FROM range(0, 40, 1, 4)");
        List<Boolean> inTask = new CopyOnWriteArrayList<>();

        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("create") && done && path.endsWith(".deletions")) {
                        inTask.add(TaskContext.get() != null);
                    }
                },
                () -> sql("INSERT INTO t REPLACE WHERE odd = 1 SELECT 41, 1"));

        assertThat(inTask).containsExactly(true, true, true, true);
        assertThat(number("SELECT count(*) FROM t")).isEqualTo(21);
    }

    @Test
    void anOverwriteThatCannotCommitLeavesNoDeletionFile() throws IOException {
        sql("CREATE TABLE t AS SELECT id, id % 2 AS odd FROM range(0, 40, 1, 4)");
        List<Path> before = dataFolder();

        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("create") && path.endsWith(".manifest")) {
                        throw new IOException("refused");
                    }
                },
                () -> assertThatThrownBy(() -> sql("INSERT INTO t REPLACE WHERE odd = 1 SELECT 41, 1"))
                        .hasStackTraceContaining("refused"));

        assertThat(dataFolder()).isEqualTo(before);
    }
}
