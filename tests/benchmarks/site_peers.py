"""The binding-site model in hmmlearn and in JAX: one strand, independent bases, `codes` from 0 to 3."""

import os

import jax
import jax.numpy as jnp
import numpy as np

os.environ["NPROC"] = "1"  # the size of XLA's thread pool, which XLA_FLAGS does not set
jax.config.update("jax_enable_x64", True)


def jax_log_partition(weights, width):
    """log Z by a scan over blocks of `width + 1` windows.

    Within a block, Z is the last block's final value plus a running sum, which is one triangular product.
    """
    blocks = jnp.pad(weights, (0, -len(weights) % (width + 1))).reshape(-1, width + 1)
    triangle = jnp.tril(jnp.ones((width + 1, width + 1)))

    def step(recent, block):
        following = 1 + triangle @ (block * recent)
        return following / following[-1], following[-1]

    return jnp.log(jax.lax.scan(step, jnp.ones(width + 1), blocks)[1]).sum()


def jax_weights(ratios, fugacity, codes):
    windows = len(codes) - len(ratios) + 1
    weights = fugacity
    for i in range(len(ratios)):
        weights = weights * ratios[i][codes[i : i + windows]]
    return weights


def jax_functions(model):
    """Jitted log-likelihood, posterior and information of `model`, as functions of `codes`."""
    width, p = model.width, jnp.array(model.background.probabilities)
    start = jnp.append(-jnp.log(model.pwm / p)[:, :3].ravel(), model.fugacity)

    def log_normaliser(fugacity, length):
        """log Z_0 of a long record in closed form, so that the peer pays for one scan only."""
        rate = model.rate
        for _ in range(3):  # Newton steps from the root carry its derivatives
            rate -= (rate - fugacity * (1 - rate) ** (width + 1)) / (
                1 + fugacity * (width + 1) * (1 - rate) ** width
            )
        return -jnp.log1p(width * rate) - (length + 1) * jnp.log1p(-rate)

    def likelihood(parameters, codes):
        free = p[:3] * jnp.exp(-parameters[:-1].reshape(width, 3))
        pwm = jnp.concatenate([free, 1 - free.sum(axis=1, keepdims=True)], axis=1)
        log_partition = jax_log_partition(jax_weights(pwm / p, parameters[-1], codes), width)
        return jnp.log(p)[codes].sum() + log_partition - log_normaliser(parameters[-1], len(codes))

    def posterior(parameters, codes):
        weights = jax_weights(jnp.array(model.pwm) / p, parameters[-1], codes)
        return weights * jax.grad(jax_log_partition)(weights, width)

    def information(parameters, codes):
        return -jax.hessian(likelihood)(parameters, codes)

    return [
        lambda codes, compiled=jax.jit(function): np.asarray(compiled(start, codes))  # noqa: B008
        for function in (likelihood, posterior, information)
    ]
