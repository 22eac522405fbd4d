package io.quorate.durability.transfer;

import io.quorate.execution.recovery.StateTransfer;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.message.TransferMessage.Offers;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The receiving side of a state transfer. {@link CheckpointSurvey} picks a sender, {@link CheckpointDownload} fetches its checkpoint, and
 * {@link DownloadVerifier} verifies that against other peers' checkpoints. If a sender fails in either phase, it is ranked
 * behind the others and a sender is picked again.
 */
final class StateReceiver implements StateTransfer {
    private static final Logger LOG = LoggerFactory.getLogger(StateReceiver.class);
    private static final long REPORT_MILLIS = 5000;

    private final ReplicaHost host;
    private final VoteSignatures signatures;
    private final ReplicatedStateMachine machine;
    private final long beyond;
    private final CheckpointSurvey survey;
    private final long startMillis;
    private long reportMillis;
    private @Nullable PeerCheckpoint source;
    private @Nullable CheckpointDownload download;
    private @Nullable DownloadVerifier verifier;
    private boolean holdsMachine;

    StateReceiver(ReplicaHost host, VoteSignatures signatures, ReplicatedStateMachine machine, long beyond) {
        this.host = host;
        this.signatures = signatures;
        this.machine = machine;
        this.beyond = beyond;
        survey = new CheckpointSurvey(host, signatures);
        startMillis = host.now();
        reportMillis = startMillis + REPORT_MILLIS;
    }

    @Override
    public void onMessage(int peer, TransferMessage message) throws IOException {
        if (message instanceof Offers offers) {
            survey.onOffers(peer, offers);
        } else if (message instanceof Chunk chunk && source != null && download != null && verifier == null) {
            download.onChunk(peer, chunk);
            host.probe().onTransfer(download.received(), source.offer().bytes());
        } else if (message instanceof Decisions page && verifier != null) {
            verifier.onDecisions(peer, page);
        }
    }

    @Override
    public boolean step() throws IOException {
        survey.ask();
        if (host.now() >= reportMillis) {
            reportMillis = host.now() + REPORT_MILLIS;
            LOG.info("Replica {} is {}", host.self(), progress());
        }
        if (source == null || download == null) {
            return choose();
        }
        return verifier == null ? download(source, download) : vouch(source, verifier);
    }

    private boolean choose() throws IOException {
        PeerCheckpoint chosen = survey.choose(beyond);
        if (chosen == null) {
            return false;
        }
        if (download == null || !download.isOf(chosen.offer())) {
            close();
            download = new CheckpointDownload(host, chosen.offer());
        }
        download.from(chosen.peer(), survey.strikes(chosen.peer()));
        source = chosen;
        LOG.info("Replica {} is {}", host.self(), progress());
        return true;
    }

    private boolean download(PeerCheckpoint from, CheckpointDownload copy) throws IOException {
        if (!copy.isComplete()) {
            String fault = copy.advance();
            if (fault != null) {
                reject(from, fault);
            }
            return fault != null;
        }
        if (!survey.stillSupports(from, beyond)) {
            source = null; // The bytes are kept, in case the next sender has the same.
        } else if (copy.matchesOffer()) {
            verifier = new DownloadVerifier(host, signatures, machine, survey, from, copy, beyond);
        } else {
            close();
            reject(from, "its bytes do not have the digest that it offered");
        }
        return true;
    }

    private boolean vouch(PeerCheckpoint from, DownloadVerifier checking) throws IOException {
        holdsMachine = true;
        try {
            boolean more = checking.step();
            Checkpoint vouched = checking.result();
            if (vouched != null) {
                LOG.info(
                        "Replica {} has a vouched state of instance {}, after {} ms",
                        host.self(),
                        vouched.instance(),
                        host.now() - startMillis);
            }
            return more;
        } catch (DownloadVerifier.Rejection e) {
            close();
            reject(from, String.valueOf(e.getMessage()));
            return true;
        }
    }

    private void reject(PeerCheckpoint from, String reason) {
        LOG.warn("Replica {} drops replica {} as the sender of its state: {}", host.self(), from.peer(), reason);
        host.count(CountedEvent.REJECTED_SENDER);
        survey.strike(from.peer());
        source = null;
        verifier = null;
    }

    @Override
    public boolean mayPass(long instance) {
        return source == null ? survey.isGathering() || survey.choose(instance) != null : source.instance() > instance;
    }

    @Override
    public boolean holdsMachine() {
        return holdsMachine;
    }

    @Override
    public @Nullable Checkpoint result() {
        return verifier == null ? null : verifier.result();
    }

    @Override
    public String progress() {
        if (source == null || download == null) {
            return "looking for a checkpoint that enough peers can vouch for";
        }
        String what = "replica " + source.peer() + "'s checkpoint of instance " + source.instance();
        return verifier == null
                ? "fetching " + what + ": " + download.received() + " of "
                        + source.offer().bytes() + " bytes"
                : "holding " + what + " and " + verifier.progress();
    }

    @Override
    public void close() throws IOException {
        CheckpointDownload ended = download;
        download = null;
        host.probe().onTransfer(0, 0);
        if (ended != null) {
            ended.close();
        }
    }
}
