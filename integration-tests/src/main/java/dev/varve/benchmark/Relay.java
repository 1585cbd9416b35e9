package dev.varve.benchmark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands between HTTP clients and a server on 127.0.0.1, and makes the server seem far away. It passes bytes on unchanged,
 * so signed requests stay valid. A {@link Gate} sees each request, and may delay it or make it fail.
 */
public final class Relay implements AutoCloseable {
    private static final long BYTES_PER_SECOND = 90_000_000;
    private static final int BUFFER_BYTES = 128 << 10;
    private static final byte[] SLOW_DOWN =
            "HTTP/1.1 503 Slow Down\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".getBytes(ISO_8859_1);

    /** The request line and headers of a request. */
    public record Request(String head) {
        public String method() {
            return head.substring(0, head.indexOf(' '));
        }

        /** The path and the query. */
        public String target() {
            return head.split(" ", 3)[1];
        }

        /** Empty if the request has no such header. */
        public String header(String name) {
            Matcher found = Pattern.compile("(?im)^" + name + ": *(.*)$").matcher(head);
            return found.find() ? found.group(1) : "";
        }

        long bodyBytes() {
            return header("Content-Length").isEmpty() ? 0 : Long.parseLong(header("Content-Length"));
        }

        @Override
        public String toString() {
            return (method() + " " + target() + " " + header("Range")).strip();
        }
    }

    /** What becomes of a request. */
    public enum Fate {
        PASSED,
        /** Answered with 503, and never seen by the server. */
        THROTTLED,
        /** Carried out by the server, but the connection is closed part of the way through the answer. */
        CUT
    }

    /** Decides the fate of each request. The request waits until the gate returns. */
    public interface Gate {
        Fate admit(Request request) throws InterruptedException;
    }

    private final ServerSocket listener = new ServerSocket(0, 512, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "relay");
        thread.setDaemon(true);
        return thread;
    });
    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong bytesSent = new AtomicLong();
    private final AtomicLong bytesReceived = new AtomicLong();
    private final int serverPort;
    private volatile Gate gate = request -> Fate.PASSED;

    public Relay(int serverPort) throws IOException {
        this.serverPort = serverPort;
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                inBackground(() -> serve(client));
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    public void setGate(Gate gate) {
        this.gate = gate;
    }

    public long requests() {
        return requests.get();
    }

    /** The bytes of the request bodies that clients have sent. */
    public long bytesSent() {
        return bytesSent.get();
    }

    /** The bytes of the answers that clients have received. */
    public long bytesReceived() {
        return bytesReceived.get();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private interface SocketWork {
        void run() throws IOException, InterruptedException;
    }

    private void inBackground(SocketWork work) {
        threads.execute(() -> {
            try {
                work.run();
            } catch (IOException | InterruptedException closed) {
                // Every connection ends like this: one side, or the relay, has closed it.
            }
        });
    }

    private void serve(Socket client) throws IOException, InterruptedException {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            Answers answers = new Answers(server, client);
            inBackground(answers::pass);
            InputStream in = new BufferedInputStream(client.getInputStream());
            while (true) {
                Request request = new Request(readHead(in));
                requests.incrementAndGet();
                Fate fate = gate.admit(request);
                if (fate == Fate.THROTTLED) {
                    in.skipNBytes(request.header("Expect").isEmpty() ? request.bodyBytes() : 0);
                    client.getOutputStream().write(SLOW_DOWN);
                    return;
                }
                answers.cutNext = fate == Fate.CUT;
                answers.hasBody = request.method().equals("GET");
                server.getOutputStream().write(request.head().getBytes(ISO_8859_1));
                passBody(in, server.getOutputStream(), request.bodyBytes());
            }
        }
    }

    private static String readHead(InputStream in) throws IOException {
        ByteArrayOutputStream head = new ByteArrayOutputStream();
        for (int lastFour = 0; lastFour != 0x0d0a0d0a; ) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.write(next);
            lastFour = lastFour << 8 | next;
        }
        return head.toString(ISO_8859_1);
    }

    private void passBody(InputStream in, OutputStream out, long length) throws IOException {
        byte[] buffer = new byte[(int) Math.min(length, BUFFER_BYTES)];
        Pace pace = new Pace();
        for (long left = length; left > 0; ) {
            int count = in.read(buffer, 0, (int) Math.min(left, buffer.length));
            if (count < 0) {
                throw new EOFException();
            }
            pace.waitFor(count);
            bytesSent.addAndGet(count);
            out.write(buffer, 0, count);
            left -= count;
        }
    }

    /** Passes a server's answers to its client. */
    private final class Answers {
        private final Socket server;
        private final Socket client;
        private volatile boolean cutNext;
        private volatile boolean hasBody;

        Answers(Socket server, Socket client) {
            this.server = server;
            this.client = client;
        }

        void pass() throws IOException {
            byte[] buffer = new byte[BUFFER_BYTES];
            Pace pace = new Pace();
            try (client) {
                InputStream in = server.getInputStream();
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    boolean interim = new String(buffer, 0, Math.min(count, 12), ISO_8859_1).equals("HTTP/1.1 100");
                    if (cutNext && !interim) {
                        client.getOutputStream().write(buffer, 0, hasBody ? count - Math.min(count, 8) : 0);
                        return;
                    }
                    pace.waitFor(count);
                    bytesReceived.addAndGet(count);
                    client.getOutputStream().write(buffer, 0, count);
                }
            }
        }
    }

    /** Holds one direction of a connection to {@link #BYTES_PER_SECOND}. */
    private static final class Pace {
        /** A thread that overslept may catch up by this much. Time in which the connection was idle earns no more. */
        private static final long CATCH_UP_NANOS = 2_000_000;

        private long freeAt = System.nanoTime();

        void waitFor(int bytes) {
            long now = System.nanoTime();
            freeAt = Math.max(freeAt, now - CATCH_UP_NANOS) + bytes * 1_000_000_000L / BYTES_PER_SECOND;
            LockSupport.parkNanos(freeAt - now);
        }
    }
}
