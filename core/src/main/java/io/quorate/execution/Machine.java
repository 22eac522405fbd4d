package io.quorate.execution;

import static java.util.Objects.requireNonNull;

import io.quorate.Service;
import io.quorate.chain.Batch;
import io.quorate.chain.Decision;
import io.quorate.chain.Order;
import io.quorate.chain.ViewChain;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.Session;
import io.quorate.ledger.SilenceClock;
import io.quorate.membership.Genesis;
import io.quorate.message.Result;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The replicated state: the service and the library's own part. Its methods throw {@code LocalFailureException} when
 * the service fails, and {@link IOException} only when the storage does. After either, only {@link #restore} helps,
 * unless it was the stream of {@link #saveBackup} that failed.
 */
public final class Machine {
    private final GuardedService service;
    private final Genesis genesis;
    private final Set<Long> skipped;
    private final MessageDigest running = Digest.sha256();
    private final Packer packer = new Packer(running);
    private Preamble state;

    /** Starts at instance 0, with the service as it is. */
    public Machine(Service service, Genesis genesis, Set<Long> skipped, BooleanSupplier stopping) {
        this.service = new GuardedService(service, stopping);
        this.genesis = genesis;
        this.skipped = skipped;
        this.state = new Preamble(new Ledger(genesis.view(), 0), new Replies());
    }

    public Ledger ledger() {
        return state.ledger;
    }

    Digest results() {
        return state.results;
    }

    Replies replies() {
        return state.replies;
    }

    /** The size of the results that clients have not acknowledged. */
    long resultBytes() {
        return state.replies.bytes() + state.agenda.parking().answerBytes();
    }

    Agenda agenda() {
        return state.agenda;
    }

    GuardedService service() {
        return service;
    }

    /**
     * When a batch is next needed on account of the sessions that the service knows: one expires, or one that waits for a
     * parked command may be going silent. Those of a backup's cluster have expired already.
     */
    long nextExpiryMillis() {
        SilenceClock silence = state.ledger.silence();
        long earliest = Long.MAX_VALUE;
        for (Origin origin : state.agenda.parking().origins()) {
            Session session = state.ledger.session(origin.id());
            earliest = Math.min(
                    earliest, session == null ? state.ledger.agreedMillis() + 1 : Ledger.expiryMillis(session));
            if (session != null
                    && state.ledger.agreedHeap() != null
                    && !silence.isSilent(session)
                    && state.agenda.parking().isWaiting(origin.number())) {
                earliest = Math.min(earliest, silence.nextTickMillis());
            }
        }
        return earliest;
    }

    boolean mayBackUp(String identity) {
        return identity.equals(Order.ADMINISTRATOR) || service.mayBackUp(identity, 0, 0);
    }

    /** Executes the next decision, for its effect on the state alone. */
    public void replay(Decision decision) throws IOException {
        commit(decision, run(decision.batch(), Costs.IGNORED));
    }

    /** Executes the next batch, which need not be decided yet. */
    BatchEffects run(Batch batch, Costs costs) {
        service.requireSupportFor(state.ledger.view());
        BatchEffects effects = new BatchEffects();
        running.reset();
        running.update(state.results.toBytes());
        BatchRun run = new BatchRun(genesis, service, state, packer, batch, skipped, effects, costs);
        state.ledger.apply(batch, run);
        run.finish();
        for (Parked command : effects.answeredLate) {
            Part answer = requireNonNull(command.answer());
            running.update(Digest.of(sink -> sink.putLong(command.ticket()).put(answer.brief()))
                    .toBytes());
        }
        state.results = Digest.finish(running);
        return effects;
    }

    /**
     * Completes the batch that was just run. An audit's digest joins the running one, so that a replica whose state is
     * wrong is found out even if none of its results is.
     *
     * @return the state that an audit digested, if the batch held one
     */
    @Nullable
    Checkpoint commit(Decision decision, BatchEffects effects) throws IOException {
        state.ledger.certify(decision);
        service.requireSupportFor(state.ledger.view());
        if (effects.auditors.isEmpty()) {
            return null;
        }
        Checkpoint audited = effects.audit ? save(OutputStream.nullOutputStream()) : null;
        if (audited != null) {
            state.results = Digest.of(sink -> sink.put(state.results).put(audited.digest()));
        }
        long now = state.ledger.agreedMillis();
        if (state.ledger.agreedHeap() == null) {
            effects.snapshotBytes = audited == null ? snapshotBytes(false) : audited.bytes();
            state.rests.restByIdentity(effects.auditors, effects.snapshotBytes, now);
        } else {
            effects.snapshotBytes =
                    (audited == null ? 0 : audited.bytes()) + (effects.backup ? snapshotBytes(true) : 0);
            state.rests.rest(effects.auditors, effects.snapshotBytes, now);
        }
        return audited;
    }

    /** The size of the service's snapshot, with or without what the library adds to it in a backup. */
    private long snapshotBytes(boolean whole) throws IOException {
        long[] bytes = {0};
        OutputStream counter = new OutputStream() {
            @Override
            public void write(int value) {
                bytes[0]++;
            }

            @Override
            public void write(byte[] source, int offset, int length) {
                bytes[0] += length;
            }
        };
        if (whole) {
            state.writeWithoutResults(counter);
        }
        service.snapshot(counter);
        return bytes[0];
    }

    Result answer(String caller, byte[] question, int maxReplyBytes) {
        return service.query(caller, question, Moment.of(state.ledger), 0, maxReplyBytes);
    }

    /** Writes the whole state, and describes it. */
    public Checkpoint save(OutputStream out) throws IOException {
        HashingOutput hashing = new HashingOutput(out);
        state.write(hashing);
        return addSnapshot(hashing);
    }

    /**
     * Writes the state without the results that clients have not acknowledged. A new cluster has no use for them, and any
     * client could swell them until every backup stopped even a small service for seconds.
     */
    public Checkpoint saveBackup(OutputStream out) throws IOException {
        HashingOutput hashing = new HashingOutput(out);
        state.writeWithoutResults(hashing);
        return addSnapshot(hashing);
    }

    private Checkpoint addSnapshot(HashingOutput hashing) throws IOException {
        service.snapshot(hashing);
        return new Checkpoint(
                hashing.finish(),
                hashing.bytes(),
                state.ledger.decision(),
                state.ledger.views().proofs());
    }

    /** Replaces the whole state. The checkpoint's proofs must already be known to be good. */
    public void restore(InputStream in, Checkpoint checkpoint) throws IOException, MalformedException {
        Preamble read = Preamble.read(in);
        read.ledger.anchor(new ViewChain(genesis.view(), checkpoint.views()), checkpoint.decision());
        service.requireSupportFor(read.ledger.view());
        state = read;
        service.restore(in);
    }
}
