package dev.varve.benchmark;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/** A SeaweedFS process that stands in for S3. It listens on 127.0.0.1 alone and lets anyone in. */
public final class S3Server implements AutoCloseable {
    public static final String BUCKET = "varve";
    static final String ACCESS_KEY = "test";
    static final String SECRET_KEY = "test-secret";
    private static final List<String> SERVICES = List.of("s3", "master", "volume", "filer");
    private static final String IDENTITIES = """
            {"identities": [
              {"name": "anonymous", "actions": ["Admin", "Write"]},
              {"name": "test", "credentials": [{"accessKey": "%s", "secretKey": "%s"}],
               "actions": ["Admin", "Read", "List", "Tagging", "Write"]}]}
            """.formatted(ACCESS_KEY, SECRET_KEY);
    private static final int SECONDS_TO_START = 120;

    private final Path folder;
    private final Process process;
    private final int port;

    private S3Server(Path folder, Process process, int port) {
        this.folder = folder;
        this.process = process;
        this.port = port;
    }

    /** Starts the server in a temporary folder, and returns once its bucket takes objects. */
    public static S3Server start(String weedProgram) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("varve-s3");
        List<Integer> ports = freePorts(2 * SERVICES.size());
        List<String> command = new ArrayList<>(List.of(
                weedProgram,
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=100",
                "-s3",
                "-s3.config=s3.json",
                "-s3.port.iceberg=0"));
        Files.writeString(folder.resolve("s3.json"), IDENTITIES);
        for (int i = 0; i < SERVICES.size(); i++) {
            command.add("-" + SERVICES.get(i) + ".port=" + ports.get(2 * i));
            command.add("-" + SERVICES.get(i) + ".port.grpc=" + ports.get(2 * i + 1));
        }
        ProcessBuilder builder = new ProcessBuilder(command);
        // The server would take an identity from these variables.
        builder.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
        Process process = builder.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        S3Server server = new S3Server(folder, process, ports.get(0));
        for (int second = 0; second < SECONDS_TO_START && process.isAlive(); second++) {
            server.put(BUCKET, "");
            if (server.put(BUCKET + "/ready", "yes")) {
                return server;
            }
            Thread.sleep(1000);
        }
        String log = Files.readString(folder.resolve("log"));
        server.close();
        throw new IOException("The S3 server did not start:\n" + log);
    }

    public int port() {
        return port;
    }

    /** The Hadoop settings that point S3A at a port of 127.0.0.1: the server's, or a relay's. */
    public static Map<String, String> s3aSettings(int port) {
        return Map.of(
                "fs.s3a.endpoint",
                "http://127.0.0.1:" + port,
                "fs.s3a.endpoint.region",
                "us-east-1",
                "fs.s3a.path.style.access",
                "true",
                "fs.s3a.aws.credentials.provider",
                "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                "fs.s3a.access.key",
                ACCESS_KEY,
                "fs.s3a.secret.key",
                SECRET_KEY);
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        FileUtils.deleteDirectory(folder.toFile());
    }

    private boolean put(String path, String body) throws InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/" + path))
                .timeout(Duration.ofSeconds(10))
                .version(HttpClient.Version.HTTP_1_1)
                .PUT(HttpRequest.BodyPublishers.ofString(body))
                .build();
        try {
            HttpClient client =
                    HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
            return client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() == 200;
        } catch (IOException notListeningYet) {
            return false;
        }
    }

    private static List<Integer> freePorts(int count) throws IOException {
        List<ServerSocket> sockets = new ArrayList<>();
        try {
            for (int i = 0; i < count; i++) {
                sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
            }
            return sockets.stream().map(ServerSocket::getLocalPort).toList();
        } finally {
            for (ServerSocket socket : sockets) {
                socket.close();
            }
        }
    }
}
