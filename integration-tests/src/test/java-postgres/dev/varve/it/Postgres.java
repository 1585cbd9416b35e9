package dev.varve.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Assumptions;

/** One PostgreSQL server on 127.0.0.1 for all tests. Give the folder of its programs as {@code -Dvarve.postgres}. */
final class Postgres {
    static final String PASSWORD = "open-sesame-1729";
    private static final String USER = "varve";

    private static Postgres server;

    private final Path programs;
    private final Path folder;
    private final int port;

    private Postgres(Path programs) throws IOException {
        this.programs = programs;
        folder = Files.createTempDirectory("varve-postgres");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        Files.writeString(folder.resolve("password"), PASSWORD);
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = socket.getLocalPort();
        }
        run(
                "initdb",
                "-D",
                "data",
                "-U",
                USER,
                "--pwfile=password",
                "--auth=scram-sha-256",
                "-E",
                "UTF8",
                "--no-locale",
                "--no-sync");
        start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            crash();
            FileUtils.deleteQuietly(folder.toFile());
        }));
    }

    static synchronized Postgres server() {
        String programs = System.getProperty("varve.postgres");
        Assumptions.assumeTrue(programs != null, "There is no PostgreSQL; set -Dvarve.postgres");
        if (server == null) {
            try {
                server = new Postgres(Path.of(programs));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return server;
    }

    String uri() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    /** The options of a catalog that uses this server. */
    Map<String, String> options() {
        return Map.of("uri", uri(), "user", USER, "password", PASSWORD);
    }

    Connection connect() throws SQLException {
        return DriverManager.getConnection(uri(), USER, PASSWORD);
    }

    void start() {
        run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", "-h 127.0.0.1 -k '' -p " + port);
    }

    /** Stops the server without a checkpoint, so that it has to recover when it starts. */
    void crash() {
        run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate");
    }

    private void run(String program, String... arguments) {
        // PostgreSQL refuses to run as root.
        List<String> command = new ArrayList<>(
                System.getProperty("user.name").equals("root")
                        ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
                        : List.of());
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        Path output = folder.resolve("output");
        try {
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            if (process.onExit().join().exitValue() != 0) {
                throw new IOException(command + " failed:\n" + Files.readString(output));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
