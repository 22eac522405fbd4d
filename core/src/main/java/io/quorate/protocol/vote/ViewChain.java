package io.quorate.protocol.vote;

import io.quorate.membership.View;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A trusted first view, followed by the proof of each later one. Each proof is signed by a quorum of the view before
 * it, so a party that knows an old view can learn the current one from anyone. It is immutable, so threads may share
 * it.
 */
public record ViewChain(View first, List<ViewProof> proofs) {
    /** The most proofs that one message carries. */
    public static final int PAGE = 32;

    public ViewChain {
        proofs = List.copyOf(proofs);
    }

    public static ViewChain of(View first) {
        return new ViewChain(first, List.of());
    }

    public View current() {
        return proofs.isEmpty() ? first : proofs.get(proofs.size() - 1).view();
    }

    /** Adds a proof that is already known to be good. */
    public ViewChain with(ViewProof proof) {
        List<ViewProof> longer = new ArrayList<>(proofs);
        longer.add(proof);
        return new ViewChain(first, longer);
    }

    /** Returns this chain extended by the offered proofs that continue it, up to the first that is invalid. */
    public ViewChain follow(List<ViewProof> offered, VoteSignatures signatures) {
        ViewChain chain = this;
        for (ViewProof proof : offered) {
            View current = chain.current();
            if (proof.view().number() == current.number() + 1) {
                if (!signatures.proves(current, proof)) {
                    break;
                }
                chain = chain.with(proof);
            }
        }
        return chain;
    }

    /** Whether the chain holds a different view under this view's number. */
    public boolean contradicts(View view) {
        long place = view.number() - first.number();
        return place >= 0
                && place <= proofs.size()
                && !view.equals(place == 0 ? first : proofs.get((int) place - 1).view());
    }

    /**
     * Whether the next view would give a new replica a key that some replica has had before. The earlier holder may
     * still have that key.
     */
    public boolean bringsKeyBack(View next) {
        View current = current();
        return next.everyone().stream()
                .filter(newcomer -> !current.lists(newcomer))
                .anyMatch(newcomer -> Stream.concat(
                                Stream.of(first), proofs.stream().map(ViewProof::view))
                        .flatMap(view -> view.everyone().stream())
                        .anyMatch(newcomer::sharesKeyWith));
    }

    /** The next page of proofs for someone who knows this view. */
    public List<ViewProof> after(long view) {
        int from = (int) Math.min(Math.max(0, view - first.number()), proofs.size());
        return proofs.subList(from, Math.min(from + PAGE, proofs.size()));
    }

    /** The chain as it stood once this instance was decided. */
    public ViewChain through(long instance) {
        return new ViewChain(
                first,
                proofs.stream()
                        .filter(proof -> proof.header().instance() <= instance)
                        .toList());
    }
}
