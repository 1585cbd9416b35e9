package dev.varve.it;

import dev.varve.benchmark.Relay;
import dev.varve.benchmark.S3Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.impl.OpenFileParameters;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.junit.jupiter.api.Assumptions;

/** One S3 server for all tests, behind one relay. It needs SeaweedFS: give its program as {@code -Dvarve.weed}. */
final class S3 {
    /** Reports new files to {@link WatchedFiles}, and counts the open input streams. */
    public static final class Watched extends S3AFileSystem {
        static final AtomicInteger OPEN_STREAMS = new AtomicInteger();

        @Override
        public CompletableFuture<FSDataInputStream> openFileWithOptions(Path path, OpenFileParameters parameters)
                throws IOException {
            return super.openFileWithOptions(path, parameters).thenApply(stream -> {
                OPEN_STREAMS.incrementAndGet();
                return new FSDataInputStream(stream.getWrappedStream()) {
                    @Override
                    public void close() throws IOException {
                        OPEN_STREAMS.decrementAndGet();
                        stream.close();
                    }
                };
            });
        }

        @Override
        public FSDataOutputStreamBuilder<?, ?> createFile(Path path) {
            try {
                WatchedFiles.beforeCreate(path);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return super.createFile(path);
        }
    }

    static final String WAREHOUSE = "s3a://" + S3Server.BUCKET + "/lake";

    private static Relay relay;

    private S3() {}

    static synchronized Relay relay() {
        String program = System.getProperty("varve.weed");
        Assumptions.assumeTrue(program != null, "There is no S3 server; set -Dvarve.weed");
        if (relay == null) {
            try {
                relay = new Relay(S3Server.start(program).port());
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
        return relay;
    }

    static Map<String, String> settings() {
        Map<String, String> settings = new HashMap<>(S3Server.s3aSettings(relay().port()));
        settings.putAll(Map.of(
                LakeTest.WAREHOUSE_KEY,
                WAREHOUSE,
                "fs.s3a.impl",
                Watched.class.getName(),
                "fs.s3a.fast.upload.buffer",
                "array",
                "fs.s3a.attempts.maximum",
                "1",
                "fs.s3a.retry.limit",
                "3",
                "fs.s3a.retry.interval",
                "10ms",
                "fs.s3a.retry.throttle.limit",
                "3",
                "fs.s3a.retry.throttle.interval",
                "10ms"));
        return settings;
    }

    static void withGate(Relay.Gate gate, Runnable action) {
        relay().setGate(gate);
        try {
            action.run();
        } finally {
            relay().setGate(request -> Relay.Fate.PASSED);
        }
    }
}
