// WebGL 2, as `WebDevice` in device.py drives it.

const QUAD_INDICES = 6;
const UNIFORMS = ["span", "sources", "placing", "surface", "table", "words"];

/** Lends the memory of one of Python's arrays. */
function borrow(array, type, use) {
  const buffer = array.getBuffer(type);
  try {
    use(buffer.data);
  } finally {
    buffer.release();
  }
}

export class Graphics {
  #textures = new Map();
  #programs = new Map();
  #meshQuads = 0;
  #sourceWords = 0;

  constructor(canvas) {
    this.canvas = canvas;
    this.gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (!this.gl) {
      throw new Error("This game needs WebGL 2, which this browser has switched off or cannot use on this device.");
    }
    this.largestSide = this.gl.getParameter(this.gl.MAX_TEXTURE_SIZE);
  }

  /** Forgets all that a lost context held. */
  reset() {
    this.#textures.clear();
    this.#programs.clear();
  }

  addProgram(needs, vertex, fragment) {
    const { gl } = this;
    const program = gl.createProgram();
    for (const [type, source] of [
      [gl.VERTEX_SHADER, vertex],
      [gl.FRAGMENT_SHADER, fragment],
    ]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
      const logs = gl.getAttachedShaders(program).map((shader) => gl.getShaderInfoLog(shader));
      throw new Error(`The graphics driver refused a shader: ${gl.getProgramInfoLog(program)} ${logs.join(" ")}`);
    }
    const uniforms = Object.fromEntries(UNIFORMS.map((name) => [name, gl.getUniformLocation(program, name)]));
    gl.useProgram(program);
    gl.uniform1i(uniforms.table, 1);
    gl.uniform1i(uniforms.words, 2);
    this.#programs.set(needs, { program, ...uniforms });
  }

  setMesh(indices, sourceWords) {
    const { gl } = this;
    borrow(indices, "u16", (data) => {
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, data, gl.STATIC_DRAW);
      this.#meshQuads = data.length / QUAD_INDICES;
    });
    const vertices = new Int32Array(4 * this.#meshQuads).map((_, index) => index);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribIPointer(0, 1, gl.INT, 0, 0);
    this.#sourceWords = sourceWords;
  }

  /** Makes a texture in place of any with that number, and leaves it bound. */
  #allocate(number, width, height, format) {
    const { gl } = this;
    const texture = { object: gl.createTexture(), width, height, format };
    const smoothing = format === gl.RGBA8 ? gl.LINEAR : gl.NEAREST;
    gl.bindTexture(gl.TEXTURE_2D, texture.object);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
    for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, name, smoothing);
    for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, name, gl.CLAMP_TO_EDGE);
    this.#textures.set(number, texture);
    return texture;
  }

  resizeTexture(number, width, height, floats, keep) {
    const { gl } = this;
    const old = this.#textures.get(number);
    if (old?.width === width && old.height === height) return true; // asking for errors waits for the card
    this.#allocate(number, width, height, floats ? gl.RGBA32F : gl.RGBA8);
    if (keep) {
      const framebuffer = gl.createFramebuffer();
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer);
      gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, old.object, 0);
      gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 0, 0, old.width, old.height);
      gl.deleteFramebuffer(framebuffer);
    }
    if (old) gl.deleteTexture(old.object);
    return gl.getError() !== gl.OUT_OF_MEMORY;
  }

  writeTexture(number, left, top, width, height, texels) {
    const { gl } = this;
    const { object, format } = this.#textures.get(number);
    const [type, glType] = format === gl.RGBA32F ? ["f32", gl.FLOAT] : ["u8", gl.UNSIGNED_BYTE];
    gl.bindTexture(gl.TEXTURE_2D, object);
    borrow(texels, type, (data) => gl.texSubImage2D(gl.TEXTURE_2D, 0, left, top, width, height, gl.RGBA, glType, data));
  }

  deleteTexture(number) {
    this.gl.deleteTexture(this.#textures.get(number)?.object ?? null);
    this.#textures.delete(number);
  }

  #bind(unit, number) {
    const { gl } = this;
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, this.#textures.get(number)?.object ?? null);
  }

  #sendWords(number, words, width, height) {
    const { gl } = this;
    const old = this.#textures.get(number) ?? { object: null, width: 0, height: 0 };
    if (width > old.width || height > old.height) {
      this.#allocate(number, Math.max(width, old.width), Math.max(height, old.height), gl.R32UI);
      gl.deleteTexture(old.object);
    }
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, gl.RED_INTEGER, gl.UNSIGNED_INT, words);
  }

  draw(frame) {
    const { gl } = this;
    borrow(frame, "f64", (numbers) => {
      const memory = numbers.buffer; // all of Python's, into which the addresses point
      let at = 0;
      const take = (count) => {
        at += count;
        return numbers.subarray(at - count, at);
      };
      const surface = take(2);
      gl.viewport(0, 0, ...surface);
      gl.disable(gl.SCISSOR_TEST);
      gl.clearColor(0, 0, 0, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
      gl.enable(gl.SCISSOR_TEST);
      gl.scissor(...take(4));
      gl.clearColor(...take(3), 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
      gl.enable(gl.BLEND);
      gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
      this.#bind(1, ...take(1));
      while (at < numbers.length) {
        const [needs, page] = take(2);
        const shader = this.#programs.get(needs);
        gl.useProgram(shader.program);
        gl.uniform2f(shader.surface, ...surface);
        gl.uniform3f(shader.placing, ...take(3));
        gl.scissor(...take(4));
        const [sprites, count, sources, words, height, width] = take(6);
        gl.uniform2iv(shader.sources, new Int32Array(memory, sources, this.#sourceWords));
        this.#bind(2, sprites);
        if (words) this.#sendWords(sprites, new Uint32Array(memory, words, width * height), width, height);
        this.#bind(0, page);
        for (let first = 0; first < count; first += this.#meshQuads) {
          gl.uniform2i(shader.span, first, count);
          gl.drawElements(gl.TRIANGLES, QUAD_INDICES * Math.min(count - first, this.#meshQuads), gl.UNSIGNED_SHORT, 0);
        }
      }
    });
  }
}
