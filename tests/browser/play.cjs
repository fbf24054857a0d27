// Validate a .glb, and save what three.js shows of it from above at some times.
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");
const withPage = require("./chromium.cjs");

const { file, seconds, width, size } = JSON.parse(process.argv[2]);
const folders = { three: path.join(process.env.NODE_PATH, "three"), own: path.dirname(file) };

async function show([name, seconds, width, [columns, rows]]) {
  const THREE = await import("three");
  const { GLTFLoader } = await import("/three/examples/jsm/loaders/GLTFLoader.js");
  const gltf = await new GLTFLoader().loadAsync(`/own/${name}`);
  const renderer = new THREE.WebGLRenderer({ alpha: true, antialias: true, premultipliedAlpha: false });
  renderer.setSize(columns, rows);
  const height = (width * rows) / columns;
  const camera = new THREE.OrthographicCamera(-width / 2, width / 2, height / 2, -height / 2, 1, 40);
  camera.position.y = 20;
  camera.rotation.x = -Math.PI / 2;
  const mixer = new THREE.AnimationMixer(gltf.scene);
  gltf.animations.forEach((clip) => mixer.clipAction(clip).play());
  return seconds.map((time) => {
    mixer.setTime(time);
    renderer.render(gltf.scene, camera);
    return renderer.domElement.toDataURL().split(",")[1];
  });
}

withPage(folders, { width: size[0], height: size[1] }, async (page) => {
  await page.goto("http://localhost/");
  await page.addScriptTag({ type: "importmap", content: '{"imports": {"three": "/three/build/three.module.js"}}' });
  const shots = await page.evaluate(show, [path.basename(file), seconds, width, size]);
  shots.forEach((data, number) => fs.writeFileSync(`${file}.${number}.png`, data, "base64"));
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)));
  return report.issues.messages.filter((message) => message.severity < 2);
});
