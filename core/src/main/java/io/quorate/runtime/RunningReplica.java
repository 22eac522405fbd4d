package io.quorate.runtime;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.quorate.ConfigurationException;
import io.quorate.LocalFailureException;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.Service;
import io.quorate.chain.ViewChain;
import io.quorate.crypto.SignatureScheme;
import io.quorate.execution.TransferProvider;
import io.quorate.flow.FlowLimits;
import io.quorate.host.Caller;
import io.quorate.host.Clock;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.host.Keys;
import io.quorate.host.ReplicaSettings;
import io.quorate.identity.ClientAuthority;
import io.quorate.identity.Expiry;
import io.quorate.identity.Identity;
import io.quorate.membership.KnownView;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.monitor.Monitor;
import io.quorate.node.Lanes;
import io.quorate.node.ReplicaNode;
import io.quorate.settings.Address;
import io.quorate.storage.Storage;
import io.quorate.transport.Loop;
import io.quorate.transport.Platform;
import io.quorate.transport.ReplicaTransport;
import io.quorate.transport.WebServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the deterministic {@link ReplicaNode} on real threads, sockets and storage, and releases them all when it stops.
 *
 * <p>A replica has three main threads. The transport's event loop orders requests, the execution thread calls the
 * service, and the archive thread does slow work on files. An unexpected exception on any of them stops the replica,
 * because its state is then unknown and it must not go on voting.
 */
final class RunningReplica implements Replica {
    private static final Logger LOG = LoggerFactory.getLogger(RunningReplica.class);

    /** How long closing waits for a service that is in the middle of a call. */
    private static final long SERVICE_MILLIS = 30_000;

    private static final Duration DECISION_WAIT = Duration.ofSeconds(1);
    private static final Duration DECISION_POLL = Duration.ofMillis(5);

    private final Keys keys;
    private final ReplicaSettings settings;
    private final Surroundings surroundings;
    private final KnownView known;
    private final String name;
    private final ReplicaTransport transport;
    private final Lane execution;
    private final Lane archive;
    private final Clock clock = new SystemClock();
    private final Monitor monitor;
    private final Expiry expiry;
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private volatile @Nullable Storage storage;
    private volatile @Nullable ReplicaNode node;
    private volatile @Nullable Thread closer;
    private volatile @Nullable WebServer web;
    private volatile @Nullable View removedIn;

    /** The service, once the start has succeeded. If the start fails, the builder closes the service instead. */
    private volatile @Nullable Service started;

    /** This replica's entry in the newest view that contains it. */
    private volatile Member listed;

    private volatile @Nullable Address bound;

    /**
     * What a replica uses besides its storage: its addresses, the small files in its directory, and the application's
     * meter registry, if any.
     */
    record Surroundings(
            Listening listening,
            StopRecord stops,
            ViewFile viewFile,
            @Nullable MeterRegistry registry) {}

    RunningReplica(Identity identity, SignatureScheme scheme, ReplicaSettings settings, Surroundings surroundings) {
        this.listed = identity.member(scheme);
        int self = listed.id();
        ClientAuthority authority = new ClientAuthority(identity.genesis());
        this.keys = new Keys(identity.genesis(), self, scheme.signer(identity.voteKey()), scheme, authority);
        this.settings = settings;
        this.surroundings = surroundings;
        this.known = new KnownView(identity.view());
        this.name = "quorate-replica-" + self;
        this.expiry = Expiry.of(identity);
        this.monitor = new Monitor(
                identity, self, clock, surroundings.listening().http().isPresent(), surroundings.registry());
        this.execution = new Lane(name + "-execution", false, this::stop);
        this.archive = new Lane(name + "-archive", false, this::stop);
        this.transport = new ReplicaTransport(
                Platform.best(), identity, self, authority, FlowLimits.ofReplica(settings), new Arrivals());
    }

    /**
     * Starts the replica. The port is bound before the storage is opened, so that a start which fails because the
     * replica is already running has touched no file.
     */
    void start(Supplier<Storage> opener, TransferProvider transfers, Service service) {
        try {
            bind();
            web = Site.open(surroundings.listening(), listed, known.get(), monitor.routes(), this::views);
            Storage opened = monitor.timing(opener.get());
            storage = opened;
            surroundings.stops().onStart(opened.log().recovered().reached());
            Host host = new Host(
                    keys,
                    known,
                    settings,
                    clock,
                    new SecureRandom(),
                    transport,
                    opened,
                    monitor::count,
                    monitor.probe());
            node = new ReplicaNode(
                    host, service, new Lanes(transport.loop(), execution, archive), transfers, new Ownership());
        } catch (RuntimeException | Error e) {
            release(e);
            throw e;
        }
        started = service;
        transport.loop().execute(() -> step(ReplicaNode::start));
        transport.loop().every(ReplicaNode.TICK_MILLIS, () -> step(this::onTick));
        expiry.announce();
        transport.loop().every(Expiry.REPEAT_MILLIS, expiry::announce);
        transport.open();
    }

    private void bind() {
        Address address = surroundings.listening().forPeers(listed);
        transport.bind(address, listed);
        bound = address;
    }

    private @Nullable ViewChain views() {
        ReplicaNode running = node;
        return running == null ? null : running.views();
    }

    private void onTick(ReplicaNode running) {
        running.onTick();
        monitor.onTick(running, known.get());
    }

    /**
     * Saves a new view, and moves to the replica's new address if that has changed. It runs on the archive thread,
     * because both steps block.
     */
    private void follow(View view) {
        surroundings.viewFile().remember(view);

        listed = requireNonNull(view.listed(keys.self()));
        try {
            if (!surroundings.listening().forPeers(listed).equals(bound) && closer == null) {
                bind();
                transport.open();
            }
        } catch (ConfigurationException e) {
            LOG.warn("Replica {} has a new address, and stays at {}: {}", keys.self(), bound, e.getMessage());
        }
    }

    @Override
    public ReplicaStatus status() {
        ReplyMessage.StatusReport report = requireNonNull(node).status();
        return closer == null
                ? Row.of(known.get(), listed, report, report.evidence())
                : Row.down(
                        known.get(),
                        listed,
                        removedIn == null ? "it has stopped" : "it has been removed",
                        report.evidence());
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return stopped;
    }

    @Override
    public void close() {
        if (node != null && !execution.isCurrent()) {
            awaitLastDecision(node);
        }
        stop(null);
        // A service may close its own replica. Stopping waits for that call to return, so the call must not wait for
        // the stop.
        if (!execution.isCurrent()) {
            Loop.join(closer, Long.MAX_VALUE / 2_000_000);
        }
    }

    /**
     * Waits up to a second for the batch in progress to be decided. A busy replica has nearly always executed a batch
     * ahead of its decision, and cannot take its final checkpoint in that state.
     */
    private void awaitLastDecision(ReplicaNode stopping) {
        long deadline = System.nanoTime() + DECISION_WAIT.toNanos();
        while (closer == null && stopping.prepareStop() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(DECISION_POLL.toNanos());
        }
    }

    /**
     * Begins to stop, once. Any of the replica's threads may call this, so a new thread does the waiting for them to
     * end.
     */
    private synchronized void stop(@Nullable Throwable failure) {
        if (closer != null) {
            return;
        }
        if (node != null) {
            node.stop();
        }
        Thread thread = new Thread(() -> finish(failure), name + "-closing");
        thread.setDaemon(false);
        thread.start();
        closer = thread;
    }

    private void finish(@Nullable Throwable failure) {
        Throwable cause = failure;
        try {
            if (failure != null) {
                LOG.error("Replica {} stops: {}", keys.self(), failure.toString(), failure);
            }
            release(failure);
        } catch (RuntimeException | Error e) {
            LOG.error("Replica {} did not close cleanly", keys.self(), e);
            cause = failure == null ? e : failure;
        }
        if (cause == null) {
            LOG.info("Replica {} has stopped", keys.self());
            stopped.complete(null);
        } else {
            stopped.completeExceptionally(cause);
        }
    }

    private void release(@Nullable Throwable failure) {
        try (Storage closedLast = storage;
                Monitor closedNext = monitor) {
            // The HTTP server closes first, so that the replica does not report itself ready while its service finishes
            // a call.
            if (web != null) {
                web.close();
            }
            transport.close();
            execution.close(SERVICE_MILLIS);
            archive.close(SERVICE_MILLIS);
            View without = removedIn;
            if (without != null) {
                surroundings.viewFile().remember(without);
            }
            surroundings.stops().onStop(failure, node == null ? 0 : node.answered());
            if (node != null) {
                if (failure == null && without == null) {
                    checkpoint(node);
                }
                node.release();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (started != null) {
                started.close();
            }
        }
    }

    /**
     * Takes a final checkpoint, which shortens the next start. A failure is only logged, because the log holds
     * everything anyway.
     */
    private void checkpoint(ReplicaNode stopping) {
        try {
            stopping.checkpointBeforeStop();
        } catch (IOException | LocalFailureException e) {
            LOG.warn("Replica {} took no checkpoint before it stopped: {}", keys.self(), e.toString());
        }
    }

    /**
     * Gives the node an input. An exception from the node means that one of our own invariants is broken, so it stops
     * the replica. Left to the transport, it would only close a connection.
     */
    private void step(Consumer<ReplicaNode> input) {
        try {
            input.accept(requireNonNull(node));
        } catch (RuntimeException | Error e) {
            stop(e);
        }
    }

    private final class Ownership implements ReplicaNode.Owner {
        @Override
        public void onFailure(Throwable cause) {
            stop(cause);
        }

        @Override
        public String note() {
            return expiry.warning();
        }

        @Override
        public void onView(View view) {
            archive.execute(() -> follow(view));
        }

        @Override
        public void onRemoved(View view) {
            LOG.info("Replica {} has been removed from the cluster, and nobody needs it any longer", keys.self());
            removedIn = view;
            stop(null);
        }
    }

    private final class Arrivals implements ReplicaTransport.Listener {
        @Override
        public void onIntroduction(Message message, Consumer<Message> reply) {
            step(running -> running.onIntroduction(message, reply));
        }

        @Override
        public void onPeerMessage(int replica, Message message) {
            step(running -> running.onPeerMessage(replica, message));
        }

        @Override
        public void onMalformed(int sender) {
            monitor.count(Event.REJECTED_MESSAGE);
            monitor.probe().onRejected(sender);
        }

        @Override
        public void onPeerLink(int replica, boolean up) {
            step(running -> running.onPeerLink(replica, up));
        }

        @Override
        public void onClientConnected(Caller caller) {
            step(running -> running.onClientConnected(caller));
        }

        @Override
        public boolean prepare(Caller caller, Message message) {
            return requireNonNull(node).prepare(caller, message);
        }

        @Override
        public void onClientMessage(Caller caller, Message message) {
            step(running -> running.onClientMessage(caller, message));
        }

        @Override
        public void onClientClosed(Caller caller) {
            step(running -> running.onClientClosed(caller));
        }
    }
}
