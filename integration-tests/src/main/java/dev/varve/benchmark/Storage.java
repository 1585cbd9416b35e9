package dev.varve.benchmark;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Where the benchmark's tables are kept. */
sealed interface Storage extends AutoCloseable {
    /** The folder that holds the warehouses of all formats. */
    String root();

    /** The Spark settings that let each format reach the storage. */
    Map<String, String> settings();

    /** A count that grows by the bytes that a statement stores. */
    long bytesStored();

    /** The requests made so far; 0 if they are not counted. */
    long requests();

    @Override
    void close() throws IOException;

    /** A folder on the local disk. */
    record LocalDisk(Path folder) implements Storage {
        @Override
        public String root() {
            return folder.toString();
        }

        @Override
        public Map<String, String> settings() {
            return Map.of("spark.sql.catalog.ice.type", "hadoop");
        }

        /** Leaves out the checksum files that Hadoop keeps beside the peers' files. */
        @Override
        public long bytesStored() {
            try (Stream<Path> files = Files.walk(folder)) {
                return files.map(Path::toFile)
                        .filter(file -> file.isFile() && !file.getName().startsWith("."))
                        .mapToLong(File::length)
                        .sum();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public long requests() {
            return 0;
        }

        @Override
        public void close() {}
    }

    /** An S3 server behind a relay that delays each request. Iceberg keeps its catalog in {@code folder}. */
    record ObjectStore(S3Server server, Relay relay, Path folder) implements Storage {
        private static final int DELAY_MILLIS = 30;

        static ObjectStore start(Path folder) throws IOException, InterruptedException {
            S3Server server = S3Server.start("weed");
            Relay relay = new Relay(server.port());
            boolean logged = Boolean.getBoolean("varve.benchmark.logRequests");
            relay.setGate(request -> {
                if (logged) {
                    System.out.println(System.currentTimeMillis() % 100_000 + " " + request);
                }
                Thread.sleep(DELAY_MILLIS);
                return Relay.Fate.PASSED;
            });
            return new ObjectStore(server, relay, folder);
        }

        @Override
        public String root() {
            return "s3a://" + S3Server.BUCKET + "/tables";
        }

        @Override
        public Map<String, String> settings() {
            Map<String, String> settings = new HashMap<>();
            S3Server.s3aSettings(relay.port()).forEach((key, value) -> settings.put("spark.hadoop." + key, value));
            Map.of(
                            "type",
                            "jdbc",
                            "uri",
                            "jdbc:sqlite:" + folder.resolve("iceberg.db"),
                            "io-impl",
                            "org.apache.iceberg.aws.s3.S3FileIO",
                            "s3.endpoint",
                            "http://127.0.0.1:" + relay.port(),
                            "s3.path-style-access",
                            "true",
                            "s3.access-key-id",
                            S3Server.ACCESS_KEY,
                            "s3.secret-access-key",
                            S3Server.SECRET_KEY,
                            "http-client.type",
                            "urlconnection",
                            "client.region",
                            "us-east-1")
                    .forEach((key, value) -> settings.put("spark.sql.catalog.ice." + key, value));
            return settings;
        }

        @Override
        public long bytesStored() {
            return relay.bytesSent();
        }

        @Override
        public long requests() {
            return relay.requests();
        }

        @Override
        public void close() throws IOException {
            relay.close();
            server.close();
        }
    }
}
